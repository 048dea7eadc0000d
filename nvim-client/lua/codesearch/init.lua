-- The public API: see :help codesearch-api.
local documents = require('codesearch.documents')
local items = require('codesearch.items')
local message = require('codesearch.message')
local progress = require('codesearch.progress')
local request = require('codesearch.request')

local M = {}

---@class codesearch.SearchOptions
---@field bufnr integer? The buffer whose project is searched; the current buffer by default.
---@field on_items fun(items: codesearch.Item[])? Receives the hits in batches, instead of `result.items`.

--- Expands a bare query to a params table, and adds `activeUri`.
---@param params string|table
---@param opts codesearch.SearchOptions?
---@return table
local function build_params(params, opts)
  vim.validate('params', params, { 'string', 'table' })
  local bufnr = opts and opts.bufnr ~= 0 and opts.bufnr or vim.api.nvim_get_current_buf()
  return vim.tbl_extend(
    'keep',
    type(params) == 'string' and { query = params } or params,
    { activeUri = documents.get_uri(bufnr) }
  )
end

--- Searches the project. `callback` runs once, unless the search is cancelled.
---@param params string|table A query, or the params of `codesearch/search`.
---@param callback fun(err: string?, result: codesearch.Result?)
---@param opts codesearch.SearchOptions?
---@return fun() cancel
function M.search(params, callback, opts)
  vim.validate('callback', callback, 'function')
  opts = opts or {}
  params = build_params(params, opts)

  local close_stream = function() end
  if opts.on_items then
    params.partialResultToken, close_stream = progress.open_stream(function(batch)
      opts.on_items(vim.tbl_map(items.from_hit, batch.hits))
    end)
  end
  local cancel = request.send_request(opts.bufnr, 'codesearch/search', params, function(err, result)
    close_stream()
    if result then
      result.items, result.hits = vim.tbl_map(items.from_hit, result.hits or {}), nil
      result.suggestions = result.suggestions and vim.tbl_map(items.from_hit, result.suggestions)
    end
    callback(err, result)
  end)
  return function()
    close_stream()
    cancel()
  end
end

--- Finds files by name. `callback` runs once, unless the request is cancelled.
---@param params string|table A query, or the params of `codesearch/files`.
---@param callback fun(err: string?, result: codesearch.Result?)
---@param opts { bufnr: integer? }?
---@return fun() cancel
function M.find_files(params, callback, opts)
  vim.validate('callback', callback, 'function')
  params = build_params(params, opts)
  return request.send_request(opts and opts.bufnr, 'codesearch/files', params, function(err, result)
    if result then
      result.items, result.files = vim.tbl_map(items.from_file, result.files), nil
    end
    callback(err, result)
  end)
end

--- Replaces every match in the project's buffers. No file is written.
---@param params table The params of `codesearch/replace`.
---@param opts codesearch.ReplaceOptions?
function M.replace(params, opts)
  vim.validate('params', params, 'table')
  require('codesearch.replace').run_replace(params, opts or {})
end

--- Opens the live picker.
---@param query string? The initial query.
function M.pick(query)
  require('codesearch.picker').open_picker('text', query or '')
end

--- Opens the live picker for file names.
---@param query string? The initial query.
function M.pick_files(query)
  require('codesearch.picker').open_picker('files', query or '')
end

--- Reopens the last picker with its query and selection.
function M.resume()
  require('codesearch.picker').resume_picker()
end

--- Fills a new quickfix list with every hit.
---@param query string
---@param on_done fun(err: string?)?
function M.quickfix(query, on_done)
  require('codesearch.picker.history').add_query('text', query)
  require('codesearch.quickfix').stream_hits(query, on_done)
end

M.quote = require('codesearch.query').quote_phrase

--- Updates or recreates the index, and reports the counts.
---@param opts { recreate: boolean? }?
function M.update(opts)
  local recreate = opts ~= nil and opts.recreate == true
  message.show_info(recreate and 'recreating the index…' or 'updating the index…')
  request.send_request(0, 'codesearch/update', { recreate = recreate }, function(err, result)
    if err then
      return message.show_error(err)
    end
    message.show_info(
      ('%s: %d added, %d changed, %d deleted (%.1f s)'):format(
        message.format_count(result.files, 'file'),
        result.added,
        result.changed,
        result.deleted,
        result.elapsedMs / 1000
      )
    )
  end)
end

--- Requests `codesearch/status`.
---@param callback fun(err: string?, status: table?)
function M.status(callback)
  request.send_request(0, 'codesearch/status', vim.empty_dict(), callback)
end

return M
