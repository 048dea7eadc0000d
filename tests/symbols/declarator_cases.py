"""One-line bodies, destructuring, several declarators and conditionals, in the form of `test_extract`."""

DECLARATOR_CASES = [
    (
        "a.kt",
        """
        class A { fun one() = 1 }
        interface B { fun two(); val p: Int}
        val template = $$"${'$'}x $$y"
        val (left, right) = pair
        val ignore = { a -> }
        fun after() {}
        """,
        """class A; method A.one; interface B; method B.two?; property B.p; variable template; variable left;
        variable right; variable ignore; function after""",
    ),
    (
        "a.ts",
        """
        export const { a, key: b, c = fallback, outer: { d }, ...e } = create({ method() {} });
        let [f, , [g]] = list;
        const { h } = require("h");
        class Limits { static readonly max = 5; static count: number; size = 1; }
        function run({ parameter }) { const { local } = value; }
        """,
        """constant a; constant b; constant c; constant d; constant e; method method; variable f; variable g;
        variable h?; class Limits; property Limits.max; property Limits.count; function run""",
    ),
    ("a.js", "class A { static MAX = 5; size = 1 }", "class A; constant A.MAX"),
    (
        "a.hpp",
        """
        namespace outer::inner { int count{0}; }
        int a{1}, b[]{2};
        const std::string name{"x"};
        auto [left, right] = pair();
        struct S { static constexpr int k{1}; void p(), q(); int field{0}; };
        """,
        """namespace outer.inner; variable outer.inner.count; variable a; variable b; constant name;
        variable left; variable right; struct S; constant S.k; method S.p?; method S.q?""",
    ),
    (
        "a.c",
        "int open(void), *close(int), count;\nint size, grow(int);\ntypedef int f(void), g(int);",
        "function open?; function close?; variable count; variable size; function grow?; class f; class g",
    ),
    (
        "a.cs",
        """
        #if A
        class Reader : Base
        #else
        class Reader
        #endif
        {
        #if A
          void First() {}
        #elif B
          void Second() {}
        #else
          void Third() {}
        #endif
        #if A
          void Span(int a) {
        #else
          void Array() {
        #endif
          }
          void After() {}
        }
        """,
        """class Reader; class Reader; method Reader.First; method Reader.Second; method Reader.Third;
        method Reader.Span; method Reader.Array; method Reader.After""",
    ),
    (
        "a.swift",
        "class A {\n#if X\n  func one() {}\n#else\n  func two() {}\n#endif\n}\nlet (left, right) = pair",
        "class A; method A.one; method A.two; variable left; variable right",
    ),
    (
        "a.py",
        "[a, b] = x\nc, (d, item.e), *f = y\nif z:\n    def g(): pass\nelse:\n    def g(): pass",
        "variable a; variable b; variable c; variable d; variable f; function g; function g",
    ),
    (
        "a.rb",
        "A, (B, *C) = list\nD ||= 1\nlocal, other = list\nclass E; def f = 1; end",
        "constant A; constant B; constant C; constant D; class E; method E.f",
    ),
    (
        "a.php",
        "<?php\n[$a, $b] = x();\nlist('key' => $c) = y();\nclass D { static $e = 1, $f; public $g; }",
        "variable a; variable b; variable c; class D; property D.e; property D.f",
    ),
    ("a.lua", "local f, g = function() end, function() end", "variable f; variable g"),
    ("A.java", "class A { final static int low = 1; }", "class A; constant A.low"),
    ("a.sh", "a=1 b=2\nif x; then c=1; else c=2; fi", "variable a; variable b; variable c; variable c"),
    (
        "a.rs",
        """
        bitflags! {
            pub struct Mode: u32 { const READ = 1; const WRITE = Self::READ.bits() << 1; const _ = !0; }
            struct Other: u8 { const ONE = 1; }
        }
        bitflags::bitflags! { impl Extra: u8 { const TWO = 2; } }
        thread_local!(static DEPTH: u8 = 0);
        """,
        """struct Mode; constant Mode.READ; constant Mode.WRITE; struct Other; constant Other.ONE;
        constant Extra.TWO; constant DEPTH""",
    ),
]
