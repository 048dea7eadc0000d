((namespace_definition name: (_) @path !body) @namespace (#set! level 1))
(namespace_definition name: (_) @path body: (_)) @namespace

(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_case name: (_) @name) @enumerator

(function_definition name: (_) @name) @function
(method_declaration name: (_) @name body: (_)) @method
(method_declaration name: (_) @name !body) @method.declaration

(const_element . (name) @name) @constant
((function_call_expression
   function: (name) @_call
   arguments: (arguments . (argument (_ . (string_content) @name .)))) @constant
 (#eq? @_call "define"))
(property_declaration (static_modifier) (property_element name: (variable_name (name) @name)) @variable)
(program (expression_statement (assignment_expression left: (list_literal) @bindings) @variable))
(program (expression_statement (assignment_expression left: (variable_name (name) @name)) @variable))
