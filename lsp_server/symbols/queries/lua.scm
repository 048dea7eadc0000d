(function_declaration name: (method_index_expression) @path) @method
(function_declaration name: (_) @path) @function
(assignment_statement
  (variable_list . [(identifier) (dot_index_expression)] @path .)
  (expression_list . (function_definition))) @function
(assignment_statement
  (variable_list . (bracket_index_expression table: (_) @owner field: (string content: (_) @name)))
  (expression_list . (function_definition))) @function
(field name: [(identifier) @name (string content: (_) @name)] value: (function_definition)) @function

; A table at the top is how Lua writes a module or a class, so it contains the functions written in it.
(chunk
  [(assignment_statement (variable_list [(identifier) (dot_index_expression)] @path)) @variable
   (variable_declaration (assignment_statement (variable_list (identifier) @path)) @variable)
   (variable_declaration (variable_list (identifier) @path) @variable)])
