(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function.declaration
(macro_definition name: (_) @name) @macro

(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @struct
(enum_item name: (_) @name) @enum
(enum_variant name: (_) @name) @enumerator
(trait_item name: (_) @name) @interface
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type.declaration
(mod_item name: (_) @name body: (_)) @module
(mod_item name: (_) @name !body) @module.declaration

((const_item name: (_) @name) @constant (#not-eq? @name "_"))
(static_item name: (_) @name) @variable

; The type's own name, out of "&'a mut path::Name<T>".
((impl_item type: (_) @name) @extension
 (#set! pick "(?:[&*(\\[\\s]|'\\w+|(?:mut|const|dyn)\\b|\\w*::)*([\\w\\x80-\\xff]+)"))

; bitflags! has a syntax of its own: "struct Flags: u32 { const READ = 1; }".
((macro_invocation
   macro: (_) @_macro
   (token_tree "struct" . (identifier) @name (token_tree . "{") @struct))
 (#match? @_macro "bitflags$"))
((macro_invocation
   macro: (_) @_macro
   (token_tree "impl" . (identifier) @name (token_tree . "{") @extension))
 (#match? @_macro "bitflags$"))
((macro_invocation macro: (_) @_macro (token_tree (token_tree "const" . (identifier) @name @constant)))
 (#match? @_macro "bitflags$")
 (#not-eq? @name "_"))

; Macros such as cfg_if! wrap ordinary items. What quote! holds is only a template.
((macro_invocation macro: (_) @_macro (token_tree . "{") @embedded)
 (#not-match? @_macro "quote|bitflags$"))
((macro_invocation macro: (_) @_macro (token_tree . "(") @embedded)
 (#match? @_macro "thread_local$|lazy_static$"))
