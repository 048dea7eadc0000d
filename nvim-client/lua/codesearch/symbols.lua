-- Neovim's handler for `workspace/symbol` clamps each column to the length of the same line in the
-- current buffer, whichever file the symbol is in. This handler restores the columns.
local M = {}

---@param list vim.lsp.LocationOpts.OnList
---@param loclist boolean?
local function show_list(list, loclist)
  if loclist then
    vim.fn.setloclist(0, {}, ' ', list)
    vim.cmd.lopen()
  else
    vim.fn.setqflist({}, ' ', list)
    vim.cmd('botright copen')
  end
end

---@param opts vim.lsp.ListOpts?
function M.handle_workspace_symbols(err, symbols, context, opts)
  opts = opts or {}
  local function on_list(list)
    for index, item in ipairs(list.items) do
      local range = symbols[index].location.range
      item.col, item.end_col = range.start.character + 1, range['end'].character + 1
    end
    if opts.on_list then
      return opts.on_list(list)
    end
    show_list(list, opts.loclist)
  end
  return vim.lsp.handlers['workspace/symbol'](err, symbols, context, { on_list = on_list })
end

return M
