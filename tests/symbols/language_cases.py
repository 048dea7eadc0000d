"""For each language: a path, a file, and its definitions in the form that `test_extract` describes."""

LANGUAGE_CASES = [
    (
        "a.py",
        """
        import os
        LIMIT = 3
        left, right = 1, 2
        double = lambda x: x * 2
        type Pair[T] = tuple[T, T]
        class Shop:
            opening: int = 9
            @overload
            def sell(self): ...
            async def sell(self, item=None):
                price = os.getenv("PRICE")
                def tax(): pass
        """,
        """constant LIMIT; variable left; variable right; function double; class Pair; class Shop;
        property Shop.opening; method Shop.sell?; method Shop.sell; function Shop.sell.tax""",
    ),
    (
        "a.js",
        """
        const fs = require("fs"), limit = 3;
        export let count;
        export const load = async () => { const local = 1; };
        function* walk() { var local; }
        class Shop { constructor() {} #sell() {} onClick = () => {}; }
        Shop.prototype.close = function () {};
        module.exports.start = function () {};
        const api = { get() {}, put: () => {}, size: 1 };
        for (let i = 0; i < 3; i++) { const local = i; }
        run(() => { const local = 1; });
        """,
        """variable fs?; constant limit; variable count; function load; function walk; class Shop;
        constructor Shop.constructor; method Shop.#sell; method Shop.onClick; method Shop.close;
        function start; constant api; method api.get; method api.put""",
    ),
    (
        "flow.js",
        "class List<T> { scroll(to: {index: number}): void {} }",
        "class List; method List.scroll",
    ),
    (
        "a.ts",
        """
        namespace App.Store { export const size = 1; }
        interface Reader { read(): string; }
        type Id = string;
        enum Color { Red, Green = 2 }
        abstract class Base { abstract run(): void; stop(): void {} }
        function parse(a: string): void;
        function parse(a: any) {}
        """,
        """namespace App.Store; constant App.Store.size; interface Reader; method Reader.read?; class Id;
        enum Color; enummember Color.Red; enummember Color.Green; class Base; method Base.run?;
        method Base.stop; function parse?; function parse""",
    ),
    ("a.tsx", "export const Title = (p: Props) => <h1>{p.text}</h1>;", "function Title"),
    (
        "a.go",
        """
        package shop
        const ( Small, Large = 1, 2 )
        var _, hook = 1, func() { var local int }
        type List[T any] struct { size int }
        type Reader interface { Read() }
        type Id = int
        func (l *List[T]) Push() { const local = 1 }
        func New() {}
        func native()
        """,
        """constant Small; constant Large; variable hook; struct List; interface Reader; method Reader.Read?;
        class Id; method List.Push; function New; function native?""",
    ),
    (
        "a.rs",
        """
        mod net { pub const PORT: u16 = 80; pub fn open() { let local = 1; } }
        struct List<T>(T);
        enum Color { Red }
        trait Read { type Item; fn read(&self); }
        impl<'a, T> Read for &'a mut crate::List<T> { fn read(&self) {} }
        macro_rules! twice { () => {} }
        cfg_unix! { impl Color { fn paint() {} } }
        quote! { fn template() {} }
        """,
        """module net; constant net.PORT; function net.open; struct List; enum Color; enummember Color.Red;
        interface Read; class Read.Item?; method Read.read?; method List.read; constant twice;
        method Color.paint""",
    ),
    (
        "A.java",
        """
        class Shop {
            static final int low = 1, high = 2;
            int size;
            Shop() { int local; }
            enum Color { RED; void paint() {} }
            interface Reader { void read(); }
            record Point(int x) {}
        }
        """,
        """class Shop; constant Shop.low; constant Shop.high; constructor Shop.Shop; enum Shop.Color;
        enummember Shop.Color.RED; method Shop.Color.paint; interface Shop.Reader; method Shop.Reader.read?;
        class Shop.Point""",
    ),
    (
        "a.cs",
        """
        namespace App.Store;
        delegate void Done();
        struct Size { const int Max = 1; int Width { get; } int Area() => 1; }
        interface IReader { void Read(); event Done Closed; }
        enum Color { Red }
        """,
        """namespace App.Store; class App.Store.Done; struct App.Store.Size; constant App.Store.Size.Max;
        property App.Store.Size.Width; method App.Store.Size.Area; interface App.Store.IReader;
        method App.Store.IReader.Read?; event App.Store.IReader.Closed; enum App.Store.Color;
        enummember App.Store.Color.Red""",
    ),
    (
        "a.kt",
        """
        const val limit = 1
        typealias Id = Int
        class Shop(val name: String, size: Int) {
            init { val local = 1 }
            fun String.sell() { val local = 1 }
        }
        interface Reader {
            fun read()
        }
        enum class Color { RED }
        object Registry { fun find() {} }
        @Target(AnnotationTarget.CLASS)
        annotation class Marker
        """,
        """constant limit; class Id; class Shop; property Shop.name; method Shop.sell; interface Reader;
        method Reader.read?; enum Color; enummember Color.RED; object Registry; method Registry.find;
        class Marker""",
    ),
    (
        "a.swift",
        """
        let limit = 1
        typealias Id = Int
        enum Color { case red, green }
        protocol Reader { func read() }
        struct Size {
            var area: Int { let local = 1; return local }
            init() {}
        }
        extension Size {
            static func == (a: Size, b: Size) -> Bool { true }
        }
        func run() -> Size { let local = 1 }
        """,
        """constant limit; class Id; enum Color; enummember Color.red; enummember Color.green;
        interface Reader; method Reader.read?; struct Size; property Size.area; constructor Size.init;
        method Size.==; function run""",
    ),
    (
        "a.rb",
        """
        module Store
          LIMIT = 1
          def self.open; local = 1; end
          class Net::Shop
            attr_reader :name, :size
            def sell!; end
            alias vend sell!
          end
        end
        def run; end
        """,
        """module Store; constant Store.LIMIT; method Store.open; class Store.Net.Shop;
        property Store.Net.Shop.name; property Store.Net.Shop.size; method Store.Net.Shop.sell!;
        method Store.Net.Shop.vend; function run""",
    ),
    (
        "a.php",
        r"""
        <?php
        define('LIMIT', 1);
        $count = 0;
        namespace App\Store;
        class Shop { const SIZE = 1; function sell() { $local = 1; } }
        namespace Other;
        interface Reader { function read(); }
        enum Color { case Red; }
        function run() {}
        """,
        """constant LIMIT; variable count; namespace App.Store; class App.Store.Shop;
        constant App.Store.Shop.SIZE; method App.Store.Shop.sell; namespace Other; interface Other.Reader;
        method Other.Reader.read?; enum Other.Color; enummember Other.Color.Red; function Other.run""",
    ),
    (
        "a.lua",
        """
        local M = { open = function() end }
        local function run() local hidden = 1 end
        function M.net:send() end
        M.close = function() end
        tables[key].find = function() end
        """,
        "variable M; function M.open; function run; method M.net.send; method M.close; function find",
    ),
    (
        "a.sh",
        """
        readonly limit=1
        export count=2
        LANG=C sort
        run() { local hidden=1; }
        function clean-up { :; }
        """,
        "constant limit; variable count; function run; function clean-up",
    ),
    (
        "a.md",
        """
        # Guide #
        ### Using C#
        ```
        # a comment
        ```
        Set-up
        ------
        #
        # Index
        """,
        "string Guide; string Guide.Using C#; string Guide.Set-up; string Index",
    ),
]
