; These see an outline without annotations, where a declarator is a bare name or a name and "()".
; The outline's scan finds the macros.

(function_definition declarator: (function_declarator declarator: (_) @path)) @function
(declaration declarator: (function_declarator declarator: (_) @path)) @function.declaration

(struct_specifier name: (_) @path body: (_)) @struct
(union_specifier name: (_) @path body: (_)) @struct
(enum_specifier name: (_) @path body: (_)) @enum
(struct_specifier name: (_) @path !body) @struct.declaration
(union_specifier name: (_) @path !body) @struct.declaration
(enum_specifier name: (_) @path !body) @enum.declaration
(enumerator name: (_) @name) @enumerator

; The grammars take some names, such as size_t, for built-in types even where they are defined.
(type_definition declarator: [(type_identifier) (primitive_type)] @name @type)
(type_definition declarator: (function_declarator declarator: (_) @name) @type)

(declaration (storage_class_specifier "extern") declarator: (identifier) @name) @variable.declaration
(declaration (type_qualifier) declarator: (identifier) @name) @constant
(declaration declarator: (identifier) @name) @variable
