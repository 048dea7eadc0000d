-- Converts the server's hits, files and symbols to the items that pickers and quickfix lists take.
local untitled = require('codesearch.documents.untitled')

local M = {}

---@class codesearch.Item
---@field filename string? The absolute path; nil for an unnamed buffer.
---@field bufnr integer? Only for an unnamed buffer.
---@field file string The path relative to the project root.
---@field lnum integer? 1-based; nil for a file without a position.
---@field col integer? The first match's 1-based byte column in the whole line.
---@field end_col integer? The column just after that match.
---@field text string The line, or a window of a long line. The path of a file; the name of a symbol.
---@field matches [integer, integer][] 0-based, end-exclusive byte offsets into `text`.
---@field kind 'definition'|'file'|'symbol'|nil Nil for a hit.
---@field container string? The qualified name of the enclosing definition.
---@field before string[]? With the `context` param.
---@field after string[]?

---@class codesearch.Result
---@field items codesearch.Item[]
---@field suggestions codesearch.Item[]?
---@field notes string[]?
---@field truncated boolean
---@field timedOut boolean?
---@field skippedCount integer?
---@field regexError string?

-- The hits of a file are mostly adjacent, so this one-entry cache saves most URI decoding.
local last_uri, last_filename, last_bufnr

---@param uri string
---@param item table
---@return codesearch.Item item With `filename` or `bufnr` set.
local function set_location(uri, item)
  if uri ~= last_uri then
    last_uri, last_bufnr = uri, untitled.parse_uri(uri)
    last_filename = not last_bufnr and vim.uri_to_fname(uri) or nil
  end
  item.filename, item.bufnr = last_filename, last_bufnr
  return item
end

---@param hit table
---@return codesearch.Item
function M.from_hit(hit)
  local offset, first_range = hit.textStart or 0, hit.ranges[1] or { 0, 0 }
  local matches = {}
  for index, range in ipairs(hit.ranges) do
    matches[index] = { range[1] - offset, math.min(range[2] - offset, #hit.text) }
  end
  return set_location(hit.uri, {
    file = hit.file,
    lnum = hit.line,
    col = first_range[1] + 1,
    end_col = first_range[2] + 1,
    -- A NUL would convert the string to a Blob in Vimscript. A space preserves the offsets.
    text = hit.text:find('\0', 1, true) and hit.text:gsub('%z', ' ') or hit.text,
    matches = matches,
    kind = hit.kind,
    container = hit.container,
    before = hit.before,
    after = hit.after,
  })
end

---@param file table An element of the `files` of `codesearch/files`.
---@return codesearch.Item
function M.from_file(file)
  return set_location(file.uri, {
    file = file.file,
    lnum = file.line,
    col = file.line and (file.column or 1),
    text = file.file,
    matches = file.ranges,
    kind = 'file',
  })
end

---@param symbol lsp.SymbolInformation
---@param root string
---@return codesearch.Item
function M.from_symbol(symbol, root)
  local range = symbol.location.range
  local item = set_location(symbol.location.uri, {
    lnum = range.start.line + 1,
    col = range.start.character + 1,
    end_col = range['end'].character + 1,
    text = symbol.name,
    matches = {},
    kind = 'symbol',
    container = symbol.containerName ~= '' and symbol.containerName or nil,
  })
  item.file = item.filename and require('codesearch.project').get_relative_path(root, item.filename)
    or symbol.location.uri:gsub('^untitled:', '')
  return item
end

--- The loaded buffer that holds the item's text, if any.
---@param item codesearch.Item
---@return integer?
function M.find_loaded_buffer(item)
  if item.bufnr then
    return vim.api.nvim_buf_is_loaded(item.bufnr) and item.bufnr or nil
  end
  return vim.fn.bufloaded(item.filename) == 1 and vim.fn.bufadd(item.filename) or nil
end

return M
