-- Applies a replacement to buffers: to all of them, or to none.
local LineMap = require('codesearch.documents.line_map')
local stamps = require('codesearch.documents.stamps')
local untitled = require('codesearch.documents.untitled')

local M = {}

--- Loads a file that only the replacement needs.
---@param bufnr integer
local function load_hidden_buffer(bufnr)
  -- Each swap file holds a file descriptor, and macOS allows 256. So it waits until the buffer is displayed.
  local has_swap_file = vim.go.swapfile
  vim.bo[bufnr].swapfile = false
  -- An error in one of the user's autocommands does not prevent loading.
  pcall(vim.fn.bufload, bufnr)
  vim.api.nvim_create_autocmd('BufEnter', {
    buffer = bufnr,
    once = true,
    callback = function()
      vim.bo[bufnr].swapfile = has_swap_file
    end,
  })
  -- Otherwise :wall would append a final newline to a file that the user has not even seen.
  vim.bo[bufnr].fixendofline = vim.bo[bufnr].fixendofline and vim.bo[bufnr].endofline
end

--- Loads the buffer of `change`, and checks that it holds the text that the server searched.
---@param change codesearch.FileChange
---@return integer? bufnr
---@return codesearch.LineMap|string line_map_or_error
local function load_verified_buffer(change)
  local untitled_bufnr = untitled.parse_uri(change.uri)
  local bufnr = untitled_bufnr or vim.uri_to_bufnr(change.uri)
  if not vim.api.nvim_buf_is_loaded(bufnr) and vim.api.nvim_buf_is_valid(bufnr) then
    load_hidden_buffer(bufnr)
  end
  if not vim.api.nvim_buf_is_loaded(bufnr) then
    return nil, 'cannot be loaded'
  elseif not vim.bo[bufnr].modifiable then
    return nil, "is not 'modifiable'"
  end
  local version = untitled_bufnr and vim.api.nvim_buf_get_changedtick(bufnr)
    or vim.lsp.util.buf_versions[bufnr]
  if change.version and change.version ~= version then
    return nil, 'was edited after the search'
  elseif not untitled_bufnr and not stamps.refresh_buffer(bufnr) then
    return nil, 'changed on disk: reload it with :edit'
  end
  local line_map = LineMap.from_buffer(bufnr)
  for _, hit in ipairs(change.hits) do
    if line_map.lines[hit.line] ~= hit.text then
      local text = "differs from the searched text at line %d: it changed, or its 'fileencoding' is not "
        .. 'the `encoding` setting'
      return nil, text:format(hit.line)
    end
  end
  return bufnr, line_map
end

---@param position lsp.Position
---@param line_map codesearch.LineMap
---@return lsp.Position
local function convert_position(position, line_map)
  local row, column = line_map:to_buffer_position(position.line + 1, position.character)
  return { line = row - 1, character = column }
end

--- Applies `changes` as one undo step per buffer.
---@param changes codesearch.FileChange[]
---@return string? err Why no buffer was changed.
function M.apply_changes(changes)
  local edits_by_buffer = {}
  for _, change in ipairs(changes) do
    local bufnr, line_map = load_verified_buffer(change)
    if not bufnr then
      return ('%s %s'):format(change.file, line_map)
    end
    edits_by_buffer[bufnr] = vim.tbl_map(function(edit)
      local range = {
        start = convert_position(edit.range.start, line_map),
        ['end'] = convert_position(edit.range['end'], line_map),
      }
      return { range = range, newText = edit.newText }
    end, change.edits)
  end
  for bufnr, edits in pairs(edits_by_buffer) do
    vim.bo[bufnr].buflisted = true
    -- Setting 'undolevels' closes the current undo block, which no keypress does in a hidden buffer.
    vim.bo[bufnr].undolevels = vim.bo[bufnr].undolevels
    vim.lsp.util.apply_text_edits(edits, bufnr, 'utf-8')
  end
end

return M
