-- Opens the live picker, and connects its keys and the editor's events to its session.
local ACTIONS = require('codesearch.picker.actions')
local Session = require('codesearch.picker.session')
local message = require('codesearch.message')

local M = {}

---@type codesearch.Session? The open picker, or the last one.
local current_session

--- Runs an action in the open picker.
---@param name string
function M.run_action(name)
  if current_session and not current_session.is_closed then
    ACTIONS[name].run(current_session)
  end
end

---@param bufnr integer
local function map_keys(bufnr)
  for name, action in pairs(ACTIONS) do
    local plug = ('<Plug>(codesearch-%s)'):format(name)
    local call = ("<Cmd>lua require('codesearch.picker').run_action('%s')<CR>"):format(name)
    vim.keymap.set(
      { 'i', 'n' },
      plug,
      (action.exits_insert and '<C-\\><C-n>' or '') .. call,
      { buffer = bufnr }
    )
    for _, key in ipairs(action.keys) do
      vim.keymap.set({ 'i', 'n' }, key, plug, { buffer = bufnr, nowait = true })
    end
  end
end

---@param session codesearch.Session
local function register_autocommands(session)
  local group = vim.api.nvim_create_augroup('codesearch.picker', {})
  local function on_event(events, bufnr, handler)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      buffer = bufnr,
      -- A search may reload a stale buffer, whose own autocommands must run.
      nested = true,
      callback = function()
        if session.is_closed then
          return true -- Deletes the autocommand.
        end
        handler(session)
      end,
    })
  end
  on_event({ 'TextChanged', 'TextChangedI', 'TextChangedP' }, session.panes.prompt.buf, Session.run_query)
  on_event('LspProgress', nil, Session.draw_titles)
  on_event('VimResized', nil, Session.handle_resize)
  -- Deferred, since no window can be closed while Neovim is leaving one.
  local schedule_close = vim.schedule_wrap(function()
    if not session.is_closed then
      vim.cmd.stopinsert()
      session:close()
    end
  end)
  on_event('BufLeave', session.panes.prompt.buf, schedule_close)
  for _, pane in pairs(session.panes) do
    on_event('BufWipeout', pane.buf, schedule_close)
  end
end

---@param source 'text'|'files'
---@param query string
---@param selected_index integer?
function M.open_picker(source, query, selected_index)
  if vim.fn.getcmdwintype() ~= '' then
    return message.show_warning('the picker cannot open from the command-line window')
  end
  if current_session and not current_session.is_closed then
    current_session:close()
  end
  current_session = Session.open(source, query, selected_index or 1)
  local bufnr = current_session.panes.prompt.buf
  map_keys(bufnr)
  register_autocommands(current_session)
  -- Set last, so that the user's FileType autocommand can override any option or mapping.
  vim.bo[bufnr].filetype = 'codesearch'
  vim.cmd('startinsert!')
end

function M.resume_picker()
  local session = current_session or { source = 'text', query = '' }
  M.open_picker(session.source, session.query, session.selected_index)
end

return M
