(function_declaration name: (_) @name body: (_)) @function
(function_declaration name: (_) @name !body) @function.declaration
(method_declaration
  receiver: (parameter_list
    (parameter_declaration
      type: [(type_identifier) @owner
             (generic_type type: (_) @owner)
             (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
  name: (_) @name) @method
(method_declaration name: (_) @name) @method
(method_elem name: (_) @name) @method.declaration

(type_spec name: (_) @name type: (struct_type)) @struct
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type

((const_spec (identifier) @name) @constant (#not-eq? @name "_"))
((var_spec (identifier) @name) @variable (#not-eq? @name "_"))
(func_literal) @local
