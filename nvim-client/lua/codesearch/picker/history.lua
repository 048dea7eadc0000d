-- The query history of each source. 'shada' persists upper-case global variables across sessions.
local M = {}

local MAX_ENTRIES = 100

--- The queries of a source, most recent first.
---@param source codesearch.SourceName
---@return string[]
function M.get_queries(source)
  return vim.g['CODESEARCH_HISTORY_' .. source:upper()] or {}
end

--- Moves `query` to the front of the history of `source`, unless it is blank.
---@param source codesearch.SourceName
---@param query string
function M.add_query(source, query)
  if vim.trim(query) ~= '' then
    local other_queries = vim.tbl_filter(function(entry)
      return entry ~= query
    end, M.get_queries(source))
    vim.g['CODESEARCH_HISTORY_' .. source:upper()] =
      { query, unpack(other_queries, 1, math.min(#other_queries, MAX_ENTRIES - 1)) }
  end
end

return M
