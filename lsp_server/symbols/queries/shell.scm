(function_definition name: (_) @name) @function

; An assignment in a loop, or before a command, is seldom the variable's definition.
(program (variable_assignment name: (variable_name) @name) @variable)
(program (variable_assignments (variable_assignment name: (variable_name) @name) @variable))
(program
  (if_statement
    [(variable_assignment name: (variable_name) @name) @variable
     (elif_clause (variable_assignment name: (variable_name) @name) @variable)
     (else_clause (variable_assignment name: (variable_name) @name) @variable)]))
(program (declaration_command "readonly" (variable_assignment name: (variable_name) @name) @constant))
(program (declaration_command (variable_assignment name: (variable_name) @name) @variable))
