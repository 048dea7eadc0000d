((decorated_definition
   (decorator [(identifier) (attribute)] @_decorator)
   definition: (function_definition name: (_) @name)) @function.declaration
 (#match? @_decorator "^(\\w+\\.)?overload$"))
(decorated_definition definition: (function_definition name: (_) @name)) @function
(decorated_definition definition: (class_definition name: (_) @name)) @class
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type

(assignment left: (identifier) @name right: (lambda)) @function
(assignment left: (identifier) @name) @variable
(assignment left: [(pattern_list) (tuple_pattern) (list_pattern)] @bindings) @variable
