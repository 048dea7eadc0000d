-- The picker's one-line input. It stores each line break of the query as a CR, displayed as "↵".
local M = {}

--- Configures the prompt buffer. Its window must be the current one.
---@param pane codesearch.Pane
function M.configure_prompt(pane)
  vim.fn.matchadd('Conceal', '\r', 10, -1, { conceal = '↵' })
  local options = vim.wo[pane.win][0]
  options.conceallevel, options.concealcursor = 2, 'nvic'
  options.winhighlight = options.winhighlight .. ',Conceal:CodeSearchDim'
  -- A completion menu would cover the list. blink.cmp and mini.completion read these variables.
  vim.b[pane.buf].completion, vim.b[pane.buf].minicompletion_disable = false, true
  if vim.fn.exists('+autocomplete') == 1 then
    vim.bo[pane.buf].autocomplete = false
  end
  vim.bo[pane.buf].textwidth = 0
end

--- Replaces the query and moves the cursor to its end.
---@param pane codesearch.Pane
---@param query string
function M.set_query(pane, query)
  local line = query:gsub('\r?\n', '\r')
  vim.api.nvim_buf_set_lines(pane.buf, 0, -1, false, { line })
  vim.api.nvim_win_set_cursor(pane.win, { 1, #line })
end

--- Returns the query, after joining the lines that a paste has added.
---@param pane codesearch.Pane
---@return string
function M.read_query(pane)
  local lines = vim.api.nvim_buf_get_lines(pane.buf, 0, -1, false)
  local query = table.concat(lines, '\n'):gsub('\r\n?', '\n')
  if #lines > 1 then
    local cursor = vim.api.nvim_win_get_cursor(pane.win)
    local suffix_length = #table.concat(lines, '\n', cursor[1]) - cursor[2]
    M.set_query(pane, query)
    vim.api.nvim_win_set_cursor(pane.win, { 1, math.max(0, #query - suffix_length) })
  end
  return query
end

return M
