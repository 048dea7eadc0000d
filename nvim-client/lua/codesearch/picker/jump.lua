-- Opens an item. The file is addressed by buffer number, so its name is never parsed as an Ex command.
local LineMap = require('codesearch.documents.line_map')
local message = require('codesearch.message')

local M = {}

--- A window of this tab page that may display a file: not a quickfix list, a help page or a side bar.
---@return integer?
local function find_editing_window()
  local windows = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr('#')) }
  return vim.iter(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))):find(function(win)
    return win ~= 0
      and vim.fn.win_gettype(win) == ''
      and not vim.wo[win].winfixbuf
      and (vim.bo[vim.api.nvim_win_get_buf(win)].buftype == '' or vim.fn.winnr('$') == 1)
  end)
end

---@param item codesearch.Item
---@param split_command 'split'|'vsplit'|'tab split'|nil
function M.jump_to_item(item, split_command)
  local window = find_editing_window()
  if window then
    vim.api.nvim_set_current_win(window)
  end
  vim.cmd("normal! m'")
  if split_command or not window then
    vim.cmd(split_command or 'split')
  end
  local bufnr = item.bufnr or vim.fn.bufadd(item.filename)
  local _, err = pcall(vim.cmd.buffer, { count = bufnr, mods = { keepjumps = true } })
  -- A swap file warning raises an error even when the user chooses to edit the file.
  if vim.api.nvim_get_current_buf() ~= bufnr then
    return message.show_error(tostring(err or item.file .. ' was not opened'))
  end
  vim.bo[bufnr].buflisted = true
  if item.lnum then
    vim.fn.cursor(LineMap.from_buffer(bufnr):to_buffer_position(item.lnum, item.col))
    vim.cmd('normal! zvzz')
  end
end

return M
