-- The picker's actions and their default keys.
local codesearch = require('codesearch')
local jump = require('codesearch.picker.jump')
local message = require('codesearch.message')
local preview = require('codesearch.picker.preview')
local quickfix = require('codesearch.quickfix')

---@alias codesearch.Handler fun(session: codesearch.Session)

--- Waits for the typed query's page. If it has no item, the prompt returns to Insert mode.
---@param session codesearch.Session
---@return boolean
local function wait_for_items(session)
  if session:wait_for_page() and session.page.items[1] then
    return true
  elseif not session.is_closed then
    vim.cmd('startinsert!')
  end
  return false
end

---@param split_command 'split'|'vsplit'|'tab split'|nil
---@return codesearch.Handler
local function create_open_handler(split_command)
  return function(session)
    if wait_for_items(session) then
      session:close()
      jump.jump_to_item(session.page.items[session.selected_index], split_command)
    end
  end
end

---@param offset integer
---@return codesearch.Handler
local function create_move_handler(offset)
  return function(session)
    session:move_selection(offset)
  end
end

---@param offset integer
---@return codesearch.Handler
local function create_mark_handler(offset)
  return function(session)
    if session:wait_for_page() then
      session:toggle_mark()
      session:move_selection(offset)
    end
  end
end

---@param direction 1|-1
---@return codesearch.Handler
local function create_page_handler(direction)
  return function(session)
    session:select_item(
      session.selected_index + direction * vim.api.nvim_win_get_height(session.panes.list.win)
    )
  end
end

---@param direction 1|-1
---@return codesearch.Handler
local function create_scroll_handler(direction)
  return function(session)
    preview.scroll_window(session.panes.preview, direction)
  end
end

---@param direction 1|-1
---@return codesearch.Handler
local function create_history_handler(direction)
  return function(session)
    session:recall_query(direction)
  end
end

---@type codesearch.Handler
local function close_picker(session)
  session:run_query()
  session:close()
end

--- Lists the marked items or, with none, every hit of the query or the listed files.
---@type codesearch.Handler
local function send_to_quickfix(session)
  session:run_query()
  if session.source == 'text' and not session:get_marked_items() then
    session:close()
    if vim.trim(session.query) ~= '' then
      codesearch.quickfix(session.query)
    end
  elseif wait_for_items(session) then
    session:close()
    local marked_items = session:get_marked_items()
    local title = ('%s %s (%s)'):format(
      session.source == 'text' and ':CodeSearch' or ':CodeSearchFiles',
      session.query,
      marked_items and #marked_items .. ' marked' or session.page.summary
    )
    quickfix.show_items(title, marked_items or session.page.items)
  end
end

--- Asks for a replacement, and previews it for the marked hits or, with none, for every hit.
---@type codesearch.Handler
local function replace_hits(session)
  if session.source ~= 'text' then
    return vim.cmd('startinsert!')
  elseif not wait_for_items(session) then
    return
  end
  session:close()
  local marked_items = session:get_marked_items()
  local target = marked_items and message.format_count(#marked_items, 'marked hit') or 'all hits'
  vim.ui.input({ prompt = ('Replace %s with: '):format(target) }, function(replacement)
    if replacement then
      -- A replacement is case-sensitive by default, but must cover the hits that the picker listed.
      local params = { query = session.query, replacement = replacement, case = 'smart' }
      codesearch.replace(params, { items = marked_items })
    end
  end)
end

---@type codesearch.Handler
local function insert_cursor_word(session)
  vim.api.nvim_paste(session.origin.word, false, -1)
end

---@type codesearch.Handler
local function handle_click(session)
  local mouse, panes = vim.fn.getmousepos(), session.panes
  if mouse.winid == panes.list.win then
    session:select_item(
      mouse.line > 0 and session.first_visible_index + mouse.line - 1 or session.selected_index
    )
  elseif mouse.winid ~= panes.prompt.win and mouse.winid ~= panes.preview.win then
    vim.api.nvim_feedkeys(vim.keycode('<Plug>(codesearch-close)'), 'im', false)
  end
end

--- Each action is mapped as <Plug>(codesearch-NAME) in the prompt. With `exits_insert`, Insert mode
--- ends first: ending it after a jump would move the cursor off the match.
---@type table<string, { keys: string[], run: codesearch.Handler, exits_insert: boolean? }>
return {
  open = { keys = { '<CR>', '<2-LeftMouse>' }, run = create_open_handler(), exits_insert = true },
  split = { keys = { '<C-s>', '<C-x>' }, run = create_open_handler('split'), exits_insert = true },
  vsplit = { keys = { '<C-v>' }, run = create_open_handler('vsplit'), exits_insert = true },
  tab = { keys = { '<C-t>' }, run = create_open_handler('tab split'), exits_insert = true },
  quickfix = { keys = { '<C-q>' }, run = send_to_quickfix, exits_insert = true },
  replace = { keys = { '<C-e>' }, run = replace_hits, exits_insert = true },
  close = { keys = { '<Esc>', '<C-c>' }, run = close_picker, exits_insert = true },
  next = { keys = { '<Down>', '<C-n>', '<C-j>', '<ScrollWheelDown>' }, run = create_move_handler(1) },
  previous = { keys = { '<Up>', '<C-p>', '<C-k>', '<ScrollWheelUp>' }, run = create_move_handler(-1) },
  ['mark-next'] = { keys = { '<Tab>' }, run = create_mark_handler(1) },
  ['mark-previous'] = { keys = { '<S-Tab>' }, run = create_mark_handler(-1) },
  ['page-down'] = { keys = { '<PageDown>' }, run = create_page_handler(1) },
  ['page-up'] = { keys = { '<PageUp>' }, run = create_page_handler(-1) },
  ['preview-down'] = { keys = { '<C-f>' }, run = create_scroll_handler(1) },
  ['preview-up'] = { keys = { '<C-b>' }, run = create_scroll_handler(-1) },
  ['history-older'] = { keys = { '<S-Up>', '<C-Up>' }, run = create_history_handler(1) },
  ['history-newer'] = { keys = { '<S-Down>', '<C-Down>' }, run = create_history_handler(-1) },
  ['insert-word'] = { keys = { '<C-r><C-w>' }, run = insert_cursor_word },
  click = { keys = { '<LeftMouse>' }, run = handle_click },
}
