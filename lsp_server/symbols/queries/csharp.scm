(namespace_declaration name: (_) @path) @namespace
((file_scoped_namespace_declaration name: (_) @path) @namespace (#set! level 1))

(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_member_declaration name: (_) @name) @enumerator
(delegate_declaration name: (_) @name) @type

(method_declaration name: (_) @name body: (_)) @method
(method_declaration name: (_) @name !body) @method.declaration
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(destructor_declaration name: (_) @name) @method
(operator_declaration operator: _ @name) @operator

(property_declaration name: (_) @name) @property
(event_declaration name: (_) @name) @event
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name) @event))
(field_declaration (modifier "const") (variable_declaration (variable_declarator name: (_) @name))) @constant
(field_declaration (modifier "static") (variable_declaration (variable_declarator name: (_) @name))) @variable
