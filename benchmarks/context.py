"""State shared by the suites of one run: its size, its random number generator and its failures."""

import random
import re
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchmarks import corpora
from benchmarks.peers import ripgrep

IDENTIFIER = r"\b[A-Za-z_][A-Za-z0-9_]{7,}\b"


@dataclass
class BenchmarkContext:
    quick: bool
    rng: random.Random = field(default_factory=random.Random)
    failures: list[str] = field(default_factory=list)

    @cached_property
    def kernel(self) -> Path:
        root = corpora.prepare_kernel_subset() if self.quick else corpora.prepare_kernel()
        ripgrep.warm_page_cache(root)
        return root

    @cached_property
    def medium_tree(self) -> Path:
        """About 15,000 files of the kernel."""
        return self.kernel if self.quick else corpora.prepare_15000_files()

    def scale_count(self, full: int) -> int:
        """Return `full`, reduced in a quick run."""
        return max(min(full, 2), full // 20) if self.quick else full

    def sample_identifiers(self, count: int) -> list[str]:
        """Sample words of eight characters or more from the kernel's C files."""
        return self.sample_words(self.kernel, count, ".c")

    def sample_words(self, root: Path, count: int, suffix: str = "", pattern: str = IDENTIFIER) -> list[str]:
        """Sample distinct matches of `pattern`, each from a random file whose name ends in `suffix`."""
        files = [file for file in ripgrep.list_files(root) if file.endswith(suffix)]
        return self.sample_words_in_files(root, files, count, pattern)

    def sample_words_in_files(
        self, root: Path, files: list[str], count: int, pattern: str = IDENTIFIER
    ) -> list[str]:
        words: dict[str, str] = {}
        while len(words) < self.scale_count(count):
            if matches := re.findall(pattern, (root / self.rng.choice(files)).read_text("utf-8", "replace")):
                word = self.rng.choice(matches)
                words[word.lower()] = word
        return list(words.values())

    def check(self, condition: object, failure: str) -> None:
        """Record `failure` unless `condition` holds. The suite continues in either case."""
        if not condition:
            print(f"FAILED: {failure}", file=sys.stderr)
            self.failures.append(failure)
