(class_declaration declaration_kind: "extension" name: (_) @path) @extension
(class_declaration declaration_kind: "struct" name: (_) @name) @struct
(class_declaration declaration_kind: "enum" name: (_) @name) @enum
(class_declaration declaration_kind: ["class" "actor"] name: (_) @name) @class
(protocol_declaration name: (_) @name) @interface
(typealias_declaration "typealias" . (type_identifier) @name) @type
(associatedtype_declaration "associatedtype" . (type_identifier) @name) @type
(enum_entry name: (simple_identifier) @name) @enumerator

; The name may be an operator, and the return type has the field "name" too.
(function_declaration name: _ @name "(") @function
(protocol_function_declaration name: _ @name "(") @function.declaration
(init_declaration "init" @name body: (_)) @constructor
(init_declaration "init" @name !body) @constructor.declaration
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name) @method
(macro_declaration "macro" . (simple_identifier) @name) @macro

(source_file
  (property_declaration (value_binding_pattern "let") name: (pattern (simple_identifier) @name)) @constant)
(property_declaration name: (pattern (simple_identifier) @name)) @variable
(property_declaration name: (pattern (pattern)) @bindings) @variable
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @variable.declaration

(statements) @local
