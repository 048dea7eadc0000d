-- The default highlight groups.
local M = {}

local LINKS = {
  CodeSearchNormal = 'NormalFloat',
  -- In several color schemes FloatBorder is a solid bar, on which the titles are unreadable.
  CodeSearchBorder = 'NormalFloat',
  CodeSearchTitle = 'Title',
  CodeSearchSelected = 'Visual',
  CodeSearchFile = 'Directory',
  CodeSearchDim = 'Comment',
  CodeSearchContainer = 'Comment',
  CodeSearchSign = 'DiagnosticOk',
  CodeSearchWarning = 'DiagnosticWarn',
  CodeSearchRemoved = 'DiffDelete',
  CodeSearchAdded = 'DiffAdd',
}

--- Defines the groups that the user has not. A color scheme clears them, so each window calls this.
function M.define_groups()
  for name, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  -- A copy instead of a link, since the picker's windows disable Search to hide the last "/" pattern.
  local search = vim.api.nvim_get_hl(0, { name = 'Search', link = false })
  vim.api.nvim_set_hl(0, 'CodeSearchMatch', vim.tbl_extend('force', search, { default = true }))
end

return M
