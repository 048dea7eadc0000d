-- Creates quickfix lists: from given items, or by streaming every hit of a query.
local LineMap = require('codesearch.documents.line_map')
local codesearch = require('codesearch')
local documents = require('codesearch.documents')
local message = require('codesearch.message')
local project = require('codesearch.project')
local query_syntax = require('codesearch.query')
local server = require('codesearch.server')

local M = {}

--- Cancels the search that is still filling a list, if there is one.
local cancel_active_search = function() end

--- Returns a function that converts an item to a quickfix entry, at its row in a loaded buffer.
---@return fun(item: codesearch.Item): vim.quickfix.entry
local function create_entry_converter()
  local buffers_by_location, line_maps = {}, {}
  for _, bufnr in ipairs(documents.list_loaded_buffers()) do
    buffers_by_location[project.get_file_path(bufnr) and vim.api.nvim_buf_get_name(bufnr) or bufnr] = bufnr
  end
  return function(item)
    local lnum, col = item.lnum or 1, item.col or 1
    local match_length = item.end_col and item.end_col - col
    local bufnr = buffers_by_location[item.filename or item.bufnr]
    if bufnr and vim.api.nvim_buf_is_loaded(bufnr) and vim.lsp.get_clients({ bufnr = bufnr })[1] then
      line_maps[bufnr] = line_maps[bufnr] or LineMap.from_buffer(bufnr)
      lnum, col = line_maps[bufnr]:to_buffer_position(lnum, col)
    end
    return {
      filename = item.filename,
      bufnr = item.bufnr,
      lnum = lnum,
      col = col,
      end_col = match_length and col + match_length,
      text = item.text,
    }
  end
end

--- Pushes a new list onto the quickfix stack.
---@param title string
---@param entries vim.quickfix.entry[]
---@param root string?
---@return integer list_id
local function push_list(title, entries, root)
  local context = { codesearch_root = root }
  vim.fn.setqflist({}, ' ', { title = title, items = entries, context = context, nr = '$' })
  return vim.fn.getqflist({ id = 0 }).id
end

---@param list_id integer
---@param properties table
local function update_list(list_id, properties)
  vim.fn.setqflist({}, 'a', vim.tbl_extend('error', properties, { id = list_id }))
end

--- Opens the quickfix window. It takes the focus only if the user is still in `origin_window`.
---@param origin_window integer
local function open_window(origin_window)
  if vim.fn.getcmdwintype() ~= '' then
    return
  end
  local window = vim.api.nvim_get_current_win()
  local should_restore_focus = window ~= origin_window or vim.fn.mode() ~= 'n'
  vim.cmd('botright copen')
  if should_restore_focus and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_set_current_win(window)
  end
end

--- Shows `items` in a new quickfix list.
---@param title string
---@param items codesearch.Item[]
function M.show_items(title, items)
  cancel_active_search()
  local root = server.resolve_root(vim.api.nvim_get_current_buf())
  push_list(query_syntax.format_inline(title), vim.tbl_map(create_entry_converter(), items), root)
  open_window(vim.api.nvim_get_current_win())
end

--- Streams every hit of `query` into a new quickfix list.
---@param query string
---@param on_done fun(err: string?)?
function M.stream_hits(query, on_done)
  cancel_active_search()
  local title = ':CodeSearch ' .. query_syntax.format_inline(query)
  local origin_window = vim.api.nvim_get_current_win()
  local root = server.resolve_root(vim.api.nvim_get_current_buf())
  local convert_item = create_entry_converter()
  local list_id, hit_count = nil, 0

  -- The first hit creates the list, so a search with no hits keeps the previous one current.
  local function append_items(items)
    local entries = vim.tbl_map(convert_item, items)
    hit_count = hit_count + #entries
    if list_id then
      update_list(list_id, { items = entries })
    elseif hit_count > 0 then
      list_id = push_list(title .. ' (searching…)', entries, root)
      open_window(origin_window)
    end
  end

  local function finish_list(summary, err)
    cancel_active_search = function() end
    if list_id then
      update_list(list_id, { title = ('%s (%s)'):format(title, summary) })
      vim.cmd('redrawstatus!')
    end
    if on_done then
      on_done(err)
    end
  end

  local cancel = codesearch.search({ query = query, exhaustive = true, order = 'path' }, function(err, result)
    if not result then
      message.show_error(err --[[@as string]])
      return finish_list('incomplete', err)
    end
    local summary, is_complete = message.format_summary(message.format_count(hit_count, 'hit'), result)
    message.show_result(summary, result.notes, is_complete and hit_count > 0)
    finish_list(summary)
  end, { on_items = append_items })

  cancel_active_search = function()
    cancel()
    finish_list('incomplete', 'interrupted by a newer search')
  end
end

return M
