-- The sources for fzf-lua: see :help codesearch-fzf-lua.
local fzf_lua = require('fzf-lua')
local integrations = require('codesearch.integrations')

local M = {}

--- `item` in the format that fzf-lua's previewer and actions parse.
---@param item codesearch.Item
---@return string
local function format_entry(item)
  local parts = { item.bufnr and ('[%d]%s'):format(item.bufnr, fzf_lua.utils.nbsp) }
  for _, chunk in ipairs(integrations.format_item(item)) do
    local is_highlighted = chunk[2] and chunk[1] ~= ''
    table.insert(parts, is_highlighted and fzf_lua.utils.ansi_from_hl(chunk[2], chunk[1]) or chunk[1])
  end
  return table.concat(parts)
end

---@param source codesearch.SourceName
---@param opts table? Options of fzf-lua.
function M.open_picker(source, opts)
  local finder = integrations.create_finder(source)
  -- Ends the output of the query that is still pending, whose reader would otherwise never exit.
  local close_output = function() end

  local function create_contents(arguments)
    return function(write_line)
      vim.schedule(function()
        close_output()
        close_output = write_line
        finder.find(arguments[1] or '', function(items)
          for _, item in ipairs(items) do
            write_line(format_entry(item))
          end
          close_output()
          close_output = function() end
        end)
      end)
    end
  end

  local function close_finder()
    finder.close()
    close_output()
  end

  fzf_lua.fzf_live(
    create_contents,
    vim.tbl_deep_extend('force', {
      cwd = finder.root,
      exec_empty_query = true,
      previewer = 'builtin',
      actions = fzf_lua.config.globals.actions.files,
      fzf_opts = { ['--multi'] = true },
      winopts = { title = ' ' .. finder.title .. ' ', on_close = close_finder },
    }, opts or {})
  )
end

return M
