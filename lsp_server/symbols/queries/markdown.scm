; The name is the first line of a heading, without the "#" signs that may close it.

((atx_heading (atx_h1_marker) heading_content: (_) @name) @heading
 (#set! level 1) (#set! pick "(.{0,500}?)(?:[ \\t]#+)?[ \\t\\r]*$"))
((atx_heading (atx_h2_marker) heading_content: (_) @name) @heading
 (#set! level 2) (#set! pick "(.{0,500}?)(?:[ \\t]#+)?[ \\t\\r]*$"))
((atx_heading (atx_h3_marker) heading_content: (_) @name) @heading
 (#set! level 3) (#set! pick "(.{0,500}?)(?:[ \\t]#+)?[ \\t\\r]*$"))
((atx_heading (atx_h4_marker) heading_content: (_) @name) @heading
 (#set! level 4) (#set! pick "(.{0,500}?)(?:[ \\t]#+)?[ \\t\\r]*$"))
((atx_heading (atx_h5_marker) heading_content: (_) @name) @heading
 (#set! level 5) (#set! pick "(.{0,500}?)(?:[ \\t]#+)?[ \\t\\r]*$"))
((atx_heading (atx_h6_marker) heading_content: (_) @name) @heading
 (#set! level 6) (#set! pick "(.{0,500}?)(?:[ \\t]#+)?[ \\t\\r]*$"))
((setext_heading heading_content: (_) @name (setext_h1_underline)) @heading
 (#set! level 1) (#set! pick "(.*\\S)"))
((setext_heading heading_content: (_) @name (setext_h2_underline)) @heading
 (#set! level 2) (#set! pick "(.*\\S)"))
