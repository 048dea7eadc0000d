"""Fragments of C and C++, and their definitions in the form that `test_extract` describes."""

C_CASES = [
    ("int f(void) { int local = g(); }\nint g(void);", "function f; function g?"),
    (
        "static const int a = 1, b[2] = {1, 2}; const char *p; extern int e;",
        "constant a; constant b; variable p; variable e?",
    ),
    (
        "struct s { int field; int (*op)(void); enum { A = 1 << 2, B } e; };",
        "struct s; enummember s.A; enummember s.B",
    ),
    (
        "struct later; union u { int a; } one; struct later *use;",
        "struct later?; struct u; variable one; variable use",
    ),
    (
        "typedef struct { int a; } __packed t, *p; typedef unsigned long size_t;",
        "class t; class p; class size_t",
    ),
    ("typedef void (API *log_fn)(int) PRINTF(1); int (*hook)(void);", "class log_fn; variable hook"),
    ("void (*on(int n, void (*f)(int)))(int) {}\nint (isdigit)(int c) {}", "function on; function isdigit"),
    ("int old(a, b) int a; char *b; { return a; }", "function old"),
    ("int f(void) { struct pair { int a; } local; }", "function f; struct f.pair"),
    # Annotations that only the preprocessor understands.
    ("static int __init probe(char __user *p) __releases(*lock) {}", "function probe"),
    ("asmlinkage __printf(1, 2) struct page * __must_check __get(int n) {}", "function __get"),
    (
        'int n __read_mostly = 1; struct s __packed_name; int m SEC("a") = 1;',
        "variable n; variable __packed_name; variable m",
    ),
    ("API(int) open(void);\nEXPORT(open)\nint next(void) {}", "function open?; function next"),
    ("static DEFINE_MUTEX(lock);\nmodule_init(a)\nmodule_exit(b);\nTEST(a, b) {}", ""),
    ("struct __attribute__((packed)) s { int a; } __aligned(8);", "struct s"),
    # Directives, comments and strings.
    (
        "#define A 1\n # define F(x) \\\n  int no(void) {\nint f() {\n#define B\n}",
        "constant A; constant F; function f; constant B",
    ),
    (
        "/*\n#define A\n*/ // \\\nint b;\nchar *s = \"{\", c = '{'; int f() {}",
        "variable s; variable c; function f",
    ),
    (
        "#ifdef A\nint f(int a) {\n#else\nint f(void) {\n#endif\n}\nint g() {}",
        "function f; function f; function g",
    ),
    (
        "int f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\nint local;\n}\nint g;",
        "function f; variable g",
    ),
    ("#if 0\nit's { prose\n#else\nint f() {}\n#endif", "function f"),
    # Broken code.
    ("int f() {\n  if (a) {\n  int local;\n}\nint g() {}", "function f; function g"),
    ("int f() {\n  call(\nint g() {\n  int local;\n}", "function f; function g"),
    ("int f() {\n\nint g() {\n  int local;\n}", "function f; function g"),
    ("}\nint f() {}\nstruct s {\n  int a;", "function f; struct s"),
]

CPP_CASES = [
    (
        """
        namespace app::ui VISIBLE(default) {
        template <class T, int N = (1 > 0)> class API Widget final : public Base<T> {
          Q_OBJECT
         public slots:
          explicit Widget(int a) : a_{a}, b_(2) {}
          ~Widget() override;
          bool operator<(const Widget&) const NOEXCEPT;
          void operator()(int) {}
          operator bool() const { return true; }
          using Id = std::map<int, int>;
          static constexpr int kSize = 1;
          friend class Other;
          std::function<void(int)> field_;
        };
        }
        """,
        """namespace app.ui; class app.ui.Widget; constructor app.ui.Widget.Widget;
        method app.ui.Widget.~Widget?; method app.ui.Widget.operator<?; method app.ui.Widget.operator();
        method app.ui.Widget.operator bool; class app.ui.Widget.Id; constant app.ui.Widget.kSize""",
    ),
    ("template <class T> auto a::List<T>::size() const -> int {}", "method a.List.size"),
    (
        "A::A() {}\nA& A::operator=(A&&) = default;\nint A::count = 0;",
        "constructor A.A; method A.operator=?; variable A.count",
    ),
    (
        "enum class Color : char { Red };\nclass Later;\nusing std::swap;",
        "enum Color; enummember Color.Red; class Later?",
    ),
    ("template <class T> concept Small = sizeof(T) < 4;", "interface Small"),
    ('#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif', "function f?"),
    ('auto s = R"x(" { )" )x"; int n = 1\'000; void f() { R"(})"; }', "variable s; variable n; function f"),
    ("TEST(a, b) { struct Fake { void run() {} }; int local; }", "struct Fake; method Fake.run"),
    ("class A {\n  void f() {\n    if (a) {\n  }\n  void g() {}\n};", "class A; method A.f; method A.g"),
    ("class A {\n  void f() {\n  void g() {}\n};", "class A; method A.f; method A.g"),
    ("@interface View\n- (void)show:(int)count;\n@end\nvoid f(void);", "function f?"),
]
