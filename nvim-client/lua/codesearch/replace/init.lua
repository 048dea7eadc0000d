-- Replace across the project: requests the edit, asks for confirmation and applies it to buffers.
local apply = require('codesearch.replace.apply')
local message = require('codesearch.message')
local preview = require('codesearch.replace.preview')
local request = require('codesearch.request')
local untitled = require('codesearch.documents.untitled')

local M = {}

---@class codesearch.ReplaceOptions
---@field confirm boolean? False applies the edit without a preview.
---@field items codesearch.Item[]? Restricts the replacement to the lines of these hits.

---@class codesearch.FileChange The part of a replacement that concerns one document.
---@field uri string
---@field file string The path relative to the project root.
---@field version integer? The version of an open document.
---@field edits lsp.TextEdit[]
---@field hits table[] The lines that the edits touch, with the text that the server searched.

--- The last line that `edit` changes, 1-based. A range that ends at column 0 excludes that line.
---@param edit lsp.TextEdit
---@return integer
local function get_last_line(edit)
  local range = edit.range
  return math.max(range.start.line + 1, range['end'].line + (range['end'].character > 0 and 1 or 0))
end

--- Returns a predicate that accepts the edits that touch a line of `items`, or all if it is nil.
---@param items codesearch.Item[]?
---@return fun(file: string, edit: lsp.TextEdit): boolean
local function create_edit_filter(items)
  return function(file, edit)
    return not items
      or vim.iter(items):any(function(item)
        return item.kind == nil
          and item.file == file
          and item.lnum > edit.range.start.line
          and item.lnum <= get_last_line(edit)
      end)
  end
end

--- Pairs the edits of each document with its hits.
---@param workspace_edit lsp.WorkspaceEdit
---@param hits table[]
---@param items codesearch.Item[]?
---@return codesearch.FileChange[]? changes Nil if an edit has no hit: a file changed between the requests.
local function build_changes(workspace_edit, hits, items)
  local hits_by_uri = vim.defaulttable(function()
    return {}
  end)
  for _, hit in ipairs(hits) do
    hits_by_uri[hit.uri][hit.line] = hit
  end
  local is_selected = create_edit_filter(items)
  local changes = {}
  for _, document_edit in ipairs(workspace_edit.documentChanges or {}) do
    local uri, version = document_edit.textDocument.uri, document_edit.textDocument.version
    local change = { uri = uri, version = tonumber(version), edits = {}, hits = {} }
    for _, edit in ipairs(document_edit.edits) do
      local first_hit = hits_by_uri[uri][edit.range.start.line + 1]
      if not first_hit then
        return nil
      end
      change.file = first_hit.file
      if is_selected(change.file, edit) then
        table.insert(change.edits, edit)
        local last_hit = change.hits[#change.hits]
        for line = math.max(first_hit.line, last_hit and last_hit.line + 1 or 0), get_last_line(edit) do
          change.hits[#change.hits + 1] = hits_by_uri[uri][line]
        end
      end
    end
    if #change.edits > 0 then
      table.insert(changes, change)
    end
  end
  return changes
end

--- Previews `changes` unless `opts.confirm` is false, applies them and reports the result.
---@param changes codesearch.FileChange[]
---@param result table The result of `codesearch/replace`.
---@param opts codesearch.ReplaceOptions
local function confirm_changes(changes, result, opts)
  local edit_count = vim.iter(changes):fold(0, function(count, change)
    return count + #change.edits
  end)
  local headline = message.format_count(edit_count, 'replacement')
    .. (edit_count > 0 and ' in ' .. message.format_count(#changes, 'file') or '')
  local summary, is_complete = message.format_summary(headline, result)

  local function apply_changes()
    local err = apply.apply_changes(changes)
    if err then
      return message.show_error('nothing was replaced: ' .. err)
    end
    message.show_result(summary .. '; :wall saves', result.notes, is_complete)
  end

  if edit_count == 0 then
    message.show_result(summary, result.notes, false)
  elseif opts.confirm == false then
    apply_changes()
  else
    preview.open_preview(changes, summary, result.notes or {}, apply_changes)
  end
end

---@param params table The params of `codesearch/replace`.
---@param opts codesearch.ReplaceOptions
function M.run_replace(params, opts)
  if opts.items then
    -- Spares the server the documents whose edits would be discarded.
    local uris = vim.tbl_map(function(item)
      return item.filename and vim.uri_from_fname(item.filename) or untitled.format_uri(item.bufnr)
    end, opts.items)
    params = vim.tbl_extend('keep', params, { paths = uris })
  end
  local origin_buffer = vim.api.nvim_get_current_buf()
  local function send_request(method, request_params, on_result)
    local bufnr = vim.api.nvim_buf_is_valid(origin_buffer) and origin_buffer or nil
    request.send_request(bufnr, method, request_params, function(err, result)
      if err then
        return message.show_error('nothing was replaced: ' .. err)
      end
      on_result(result)
    end)
  end

  -- The hits supply the text for the preview. They precede the edit and are compared with the buffers
  -- after it, which detects a file that changed at any time or that Neovim decodes differently.
  local search_params =
    vim.tbl_extend('force', params, { exhaustive = true, fullLines = true, order = 'path' })
  send_request('codesearch/search', search_params, function(search_result)
    send_request('codesearch/replace', params, function(result)
      local changes = build_changes(result.edit, search_result.hits, opts.items)
      if not changes then
        local is_partial = search_result.truncated or search_result.timedOut
        local reason = is_partial and 'the search was truncated or timed out'
          or 'a file changed during the search'
        return message.show_error('nothing was replaced: ' .. reason)
      end
      confirm_changes(changes, result, opts)
    end)
  end)
end

return M
