; What TypeScript adds to javascript.scm.

(internal_module name: [(identifier) (nested_identifier)] @path) @namespace
(module name: [(identifier) (nested_identifier)] @path) @namespace
(module name: (string (string_fragment) @name)) @module

(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(enum_body name: (property_identifier) @name @enumerator)
(enum_assignment name: [(property_identifier) @name (string (string_fragment) @name)]) @enumerator

(function_signature name: (_) @name) @function.declaration
(method_signature name: (property_identifier) @name) @method.declaration
(abstract_method_signature name: (property_identifier) @name) @method.declaration
