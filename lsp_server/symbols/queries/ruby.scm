(module name: (_) @path) @module
(class name: (_) @path) @class

(module body: (_ (method name: (_) @name) @method))
(method name: (_) @name) @function
(singleton_method object: (constant) @owner name: (_) @name) @method
(singleton_method name: (_) @name) @method
((alias name: (_) @name) @method (#set! pick ":?(.+)"))

; These calls define methods.
((call !receiver method: (identifier) @_call arguments: (argument_list (simple_symbol) @name @property))
 (#any-of? @_call "attr_reader" "attr_writer" "attr_accessor")
 (#set! pick ":(.+)"))
((call !receiver method: (identifier) @_call arguments: (argument_list . (simple_symbol) @name)) @method
 (#any-of? @_call "alias_method" "define_method")
 (#set! pick ":(.+)"))

(assignment left: [(constant) (scope_resolution)] @path) @constant
(operator_assignment left: [(constant) (scope_resolution)] @path operator: "||=") @constant
((assignment left: (left_assignment_list) @bindings) @constant (#match? @bindings "^[A-Z]"))
(assignment left: (global_variable) @name) @variable
