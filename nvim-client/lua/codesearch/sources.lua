-- What a live picker can list. The built-in picker and the integrations share these.
local codesearch = require('codesearch')
local items = require('codesearch.items')
local message = require('codesearch.message')
local request = require('codesearch.request')
local server = require('codesearch.server')

local M = {}

local MAX_SUGGESTIONS = 5

---@alias codesearch.SourceName 'text'|'files'|'symbols'

---@class codesearch.Page The response to one query, ready to display.
---@field items codesearch.Item[] The suggestions, then the hits, in the server's order.
---@field suggestion_count integer
---@field summary string
---@field is_complete boolean
---@field notes string[]
---@field error string?

---@alias codesearch.Callback fun(err: string?, result: codesearch.Result?)

---@class codesearch.Source
---@field title string
---@field noun string What the summary counts.
---@field send_query fun(query: string, bufnr: integer, callback: codesearch.Callback): fun()

---@type table<codesearch.SourceName, codesearch.Source>
local SOURCES = {
  text = {
    title = 'Search',
    noun = 'hit',
    send_query = function(query, bufnr, callback)
      local params = { query = query, maxSuggestions = MAX_SUGGESTIONS, containers = true }
      return codesearch.search(params, callback, { bufnr = bufnr })
    end,
  },
  files = {
    title = 'Files',
    noun = 'file',
    send_query = function(query, bufnr, callback)
      return codesearch.find_files(query, callback, { bufnr = bufnr })
    end,
  },
  symbols = {
    title = 'Symbols',
    noun = 'symbol',
    send_query = function(query, bufnr, callback)
      local root = server.resolve_root(bufnr)
      return request.send_request(bufnr, 'workspace/symbol', { query = query }, function(err, symbols)
        callback(err, symbols and {
          items = vim.tbl_map(function(symbol)
            return items.from_symbol(symbol, root)
          end, symbols),
        })
      end)
    end,
  },
}

--- The picker title of a source in the project at `root`.
---@param name codesearch.SourceName
---@param root string?
---@return string
function M.format_title(name, root)
  local source = SOURCES[name] or error(('source must be text, files or symbols, not %s'):format(name))
  return source.title .. ' ' .. vim.fs.basename(root or '')
end

--- A page with no items, for an empty query or an error.
---@param err string?
---@return codesearch.Page
function M.create_empty_page(err)
  return {
    items = {},
    suggestion_count = 0,
    summary = '',
    is_complete = not err,
    notes = { err },
    error = err,
  }
end

--- Requests the page for `query`. `callback` runs once, asynchronously, unless cancelled.
---@param name codesearch.SourceName
---@param query string
---@param bufnr integer The buffer from which the picker was opened.
---@param callback fun(page: codesearch.Page)
---@return fun() cancel
function M.fetch_page(name, query, bufnr, callback)
  local source = SOURCES[name]
  bufnr = vim.api.nvim_buf_is_valid(bufnr) and bufnr or vim.api.nvim_get_current_buf()
  return source.send_query(query, bufnr, function(err, result)
    if not result then
      return callback(M.create_empty_page(err))
    end
    local suggestions = result.suggestions or {}
    local suggestion_count = #suggestions
    local headline = message.format_count(#result.items, source.noun)
    if suggestion_count > 0 then
      headline = message.format_count(suggestion_count, 'suggestion') .. ', ' .. headline
    end
    local summary, is_complete = message.format_summary(headline, result)
    callback({
      items = vim.list_extend(suggestions, result.items),
      suggestion_count = suggestion_count,
      summary = summary,
      is_complete = is_complete,
      notes = result.notes or {},
    })
  end)
end

return M
