(class_declaration "interface" name: (_) @name) @interface
(class_declaration (modifiers (class_modifier "enum")) name: (_) @name) @enum
(class_declaration name: (_) @name) @class
; The grammar takes "annotation class Name" for an expression when it follows an annotation.
((infix_expression (identifier) @_keyword . (identifier) @name .) @class (#eq? @_keyword "class"))
(object_declaration name: (_) @name) @object
(companion_object name: (_) @name) @object
(type_alias type: (identifier) @name) @type
(enum_entry (identifier) @name) @enumerator

(function_declaration name: (_) @name (function_body)) @function
(function_declaration name: (_) @name) @function.declaration
(secondary_constructor "constructor" @name) @constructor

(property_declaration (modifiers (property_modifier)) (variable_declaration (identifier) @name)) @constant
(property_declaration (variable_declaration (identifier) @name)) @variable
(property_declaration (multi_variable_declaration) @bindings) @variable
(class_parameter ["val" "var"] (identifier) @name) @variable

[(block) (lambda_literal)] @local
