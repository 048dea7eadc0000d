-- The state of one open picker (query, page, selection and marks), kept in sync with its windows.
local history = require('codesearch.picker.history')
local layout = require('codesearch.picker.layout')
local list = require('codesearch.picker.list')
local preview = require('codesearch.picker.preview')
local progress = require('codesearch.progress')
local prompt = require('codesearch.picker.prompt')
local server = require('codesearch.server')
local sources = require('codesearch.sources')

-- The list is drawn first, and a repeating key skips the intermediate previews.
local PREVIEW_DELAY_MS = 15
-- A faster response replaces the previous page without a "searching…" title in between.
local SLOW_SEARCH_MS = 150
local RESULT_TIMEOUT_MS = 60000

local FOOTERS = {
  text = 'Enter open · ^S ^V ^T split · Tab mark · ^Q quickfix · ^E replace',
  files = 'Enter open · ^S ^V ^T split · Tab mark · ^Q quickfix',
}

---@class codesearch.Session
---@field source 'text'|'files'
---@field origin { win: integer, buf: integer, root: string?, word: string } Where the picker was opened.
---@field panes codesearch.Panes
---@field query string?
---@field page codesearch.Page
---@field selected_index integer
---@field first_visible_index integer
---@field is_closed boolean?
---@field private marked table<integer, true> By item index.
---@field private history { queries: string[], index: integer }? Set while the prompt shows a recalled query.
---@field private cancel_search fun()? Set while a request is pending.
---@field private is_slow boolean?
---@field private timer uv.uv_timer_t Delays the preview, or while a request is pending the slow-search title.
local Session = {}
Session.__index = Session

---@param source 'text'|'files'
---@param query string
---@param selected_index integer
---@return codesearch.Session
function Session.open(source, query, selected_index)
  local buf = vim.api.nvim_get_current_buf()
  local origin = {
    win = vim.api.nvim_get_current_win(),
    buf = buf,
    root = server.resolve_root(buf),
    word = vim.fn.expand('<cword>'),
  }
  local self = setmetatable({
    source = source,
    origin = origin,
    panes = layout.open_panes(FOOTERS[source]),
    page = sources.create_empty_page(),
    marked = {},
    selected_index = 1,
    first_visible_index = 1,
    timer = assert(vim.uv.new_timer()),
  }, Session)
  prompt.configure_prompt(self.panes.prompt)
  prompt.set_query(self.panes.prompt, query)
  if origin.root then
    -- The server initializes while the user types.
    server.start_client(origin.root)
  end
  self:draw_titles()
  self:run_query(selected_index)
  return self
end

--- Runs `callback` after `delay_ms`, in place of any that is still scheduled.
---@private
function Session:schedule_callback(delay_ms, callback)
  local function run_callback()
    if not self.is_closed then
      callback()
    end
  end
  self.timer:start(delay_ms, 0, vim.schedule_wrap(run_callback))
end

--- Whether the list shows the help instead of results.
---@private
function Session:is_showing_help()
  return self.source == 'text' and vim.trim(self.query) == ''
end

--- Sends the prompt's query, if it has changed.
---@param selected_index integer? The item to select in the response.
function Session:run_query(selected_index)
  local query = prompt.read_query(self.panes.prompt)
  if query == self.query then
    return
  end
  self.query = query
  if self.cancel_search then
    self.cancel_search()
  end
  if self:is_showing_help() then
    return self:show_page(sources.create_empty_page(), 1)
  end
  self.cancel_search = sources.fetch_page(self.source, query, self.origin.buf, function(page)
    self:show_page(page, selected_index or 1)
  end)
  -- This also drops the previous page's scheduled preview, which would delay the response.
  self:schedule_callback(SLOW_SEARCH_MS, function()
    self.is_slow = self.cancel_search ~= nil
    self:draw_titles()
  end)
end

--- Waits for the page of the typed query, so that no action applies to an earlier query's items.
---@return boolean is_ready False after CTRL-C or a timeout.
function Session:wait_for_page()
  self:run_query()
  local function is_idle()
    return self.cancel_search == nil
  end
  return vim.wait(RESULT_TIMEOUT_MS, is_idle, 5) and not self.is_closed
end

---@private
---@param page codesearch.Page
---@param selected_index integer
function Session:show_page(page, selected_index)
  local has_new_notes = not vim.deep_equal(page.notes, self.page.notes)
  self.cancel_search, self.is_slow, self.page, self.marked, self.first_visible_index = nil, false, page, {}, 1
  if has_new_notes then
    layout.arrange_panes(self.panes, page.notes, FOOTERS[self.source])
  end
  self:select_item(selected_index)
  local data = { query = self.query, count = #page.items, error = page.error }
  vim.api.nvim_exec_autocmds('User', { pattern = 'CodeSearchResults', modeline = false, data = data })
end

function Session:handle_resize()
  layout.arrange_panes(self.panes, self.page.notes, FOOTERS[self.source])
  self:select_item(self.selected_index)
end

function Session:draw_titles()
  local root = self.origin.root
  local client = root and server.find_client(root)
  local task = client and progress.describe_task(client.id)
  local title = sources.format_title(self.source, root) .. (task and ' · ' .. task or '')
  layout.set_title(self.panes.prompt, title, 'CodeSearchTitle', 'left')

  local marked_count = vim.tbl_count(self.marked)
  local status = (marked_count > 0 and marked_count .. ' marked · ' or '') .. self.page.summary
  local highlight = (self.is_slow or self.page.is_complete) and 'CodeSearchDim' or 'CodeSearchWarning'
  layout.set_title(self.panes.list, self.is_slow and 'searching…' or status, highlight, 'right')
end

--- Selects an item and redraws the list. Only the visible rows are formatted, which bounds the
--- cost of a keystroke.
---@param index integer Clamped to the page.
function Session:select_item(index)
  local pane = self.panes.list
  index = math.max(1, math.min(index, #self.page.items))
  self.selected_index = index
  self.first_visible_index =
    math.min(index, math.max(self.first_visible_index, index - vim.api.nvim_win_get_height(pane.win) + 1))
  if self:is_showing_help() then
    list.draw_help(pane)
  else
    list.draw_items(pane, self.page, self.marked, self.first_visible_index)
  end
  local row = index - self.first_visible_index + 1
  vim.api.nvim_win_set_cursor(pane.win, { row, 0 })
  layout.highlight_row(pane, self.page.items[1] and row)
  self:draw_titles()
  self:schedule_callback(PREVIEW_DELAY_MS, function()
    preview.show_item(self.panes.preview, self.page.items[self.selected_index])
  end)
end

--- Moves the selection by `offset` items, wrapping at both ends.
---@param offset integer
function Session:move_selection(offset)
  self:select_item((self.selected_index - 1 + offset) % math.max(1, #self.page.items) + 1)
end

function Session:toggle_mark()
  local index = self.selected_index
  self.marked[index] = self.page.items[index] and not self.marked[index] or nil
end

--- The marked items in list order, or nil if there are none.
---@return codesearch.Item[]?
function Session:get_marked_items()
  local marked_items = {}
  for index, item in ipairs(self.page.items) do
    marked_items[#marked_items + 1] = self.marked[index] and item
  end
  return marked_items[1] and marked_items
end

--- Replaces the query with an older (1) or a newer (-1) one from the history.
---@param direction 1|-1
function Session:recall_query(direction)
  local query = prompt.read_query(self.panes.prompt)
  if not self.history or self.history.queries[self.history.index] ~= query then
    local other_queries = vim.tbl_filter(function(entry)
      return entry ~= query
    end, history.get_queries(self.source))
    self.history = { queries = { query, unpack(other_queries) }, index = 1 }
  end
  self.history.index = math.max(1, math.min(self.history.index + direction, #self.history.queries))
  prompt.set_query(self.panes.prompt, self.history.queries[self.history.index])
  self:run_query()
end

function Session:close()
  self.is_closed = true
  if self.cancel_search then
    self.cancel_search()
    self.cancel_search = nil
  end
  self.timer:close()
  history.add_query(self.source, self.query)
  local has_focus = vim.api.nvim_get_current_win() == self.panes.prompt.win
  if has_focus and vim.api.nvim_win_is_valid(self.origin.win) then
    vim.api.nvim_set_current_win(self.origin.win)
  end
  layout.close_panes(self.panes)
end

return Session
