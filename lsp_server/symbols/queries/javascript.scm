; TypeScript uses these too, so they name only nodes that both grammars have.

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
((method_definition name: (_) @name) @constructor (#eq? @name "constructor"))
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @method
(method_definition name: (string . (string_fragment) @name .)) @method

; A function or a class that is named by the target of its assignment.
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
((assignment_expression
   left: [(identifier) (member_expression)] @path
   right: [(arrow_function) (function_expression) (generator_function)]) @function
 (#not-eq? @path "module.exports"))
(pair
  key: [(property_identifier) @name (string . (string_fragment) @name .)]
  value: [(arrow_function) (function_expression) (generator_function)]) @method
(class_body
  (_ [(property_identifier) (private_property_identifier)] @name
     value: [(arrow_function) (function_expression)]) @method)
(function_expression name: (_) @name) @function
(generator_function name: (_) @name) @function
(class name: (_) @name) @class

; What "require" returns is defined elsewhere.
((variable_declarator name: (identifier) @name value: (call_expression function: (identifier) @_call))
   @variable.declaration
 (#eq? @_call "require"))
((variable_declarator
   name: [(object_pattern) (array_pattern)] @bindings
   value: (call_expression function: (identifier) @_call)) @variable.declaration
 (#eq? @_call "require"))
(lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant)
(lexical_declaration "const" (variable_declarator name: [(object_pattern) (array_pattern)] @bindings) @constant)
(variable_declarator name: (identifier) @name) @variable
(variable_declarator name: [(object_pattern) (array_pattern)] @bindings) @variable
(class_body (_ "static" [(property_identifier) (private_property_identifier)] @name) @variable)

[(arrow_function) (function_expression) (generator_function) (method_definition) (class_static_block)
 (for_statement) (for_in_statement) (while_statement) (do_statement)
 (if_statement) (switch_statement) (try_statement)] @local
(program (statement_block) @local)
