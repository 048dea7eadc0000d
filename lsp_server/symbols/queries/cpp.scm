; What C++ adds to c.scm.

(namespace_definition name: (_) @path) @namespace
(namespace_alias_definition name: (_) @name) @namespace
(class_specifier name: (_) @path body: (_)) @class
(class_specifier name: (_) @path !body) @class.declaration
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @interface

(field_declaration declarator: (function_declarator declarator: (_) @path)) @function.declaration

; A conversion operator's node takes in its parentheses.
((function_definition declarator: [(operator_cast) (qualified_identifier)] @path) @method
 (#set! pick "([^(]*[^(\\s])"))
((declaration declarator: (operator_cast) @name) @method.declaration
 (#set! pick "([^(]*[^(\\s])"))

(field_declaration (storage_class_specifier) (type_qualifier) declarator: (field_identifier) @name) @constant
(field_declaration (storage_class_specifier) declarator: (field_identifier) @name) @variable.declaration
(declaration declarator: (qualified_identifier) @path) @variable
