-- The sources for snacks.picker: see :help codesearch-snacks.
local integrations = require('codesearch.integrations')

local M = {}

---@param item codesearch.Item
---@return table
local function to_picker_item(item)
  return {
    item = item,
    text = item.text,
    file = item.filename or item.file,
    buf = item.bufnr,
    pos = item.lnum and { item.lnum, item.col - 1 },
    end_pos = item.kind ~= 'file' and { item.lnum, item.end_col - 1 } or nil,
  }
end

---@param source codesearch.SourceName
---@param opts table? Options of snacks.picker.
function M.open_picker(source, opts)
  local finder = integrations.create_finder(source)

  local function create_task(_, context)
    local query = context.filter.search
    -- Runs in a coroutine, which snacks.picker aborts when the query changes.
    return function(add_item)
      local task, items = context.async, nil
      task:schedule(function()
        finder.find(query, function(found_items)
          items = found_items
          task:resume()
        end)
      end)
      while not items do
        task:suspend()
      end
      for _, item in ipairs(items) do
        add_item(to_picker_item(item))
      end
    end
  end

  return require('snacks').picker.pick(vim.tbl_deep_extend('force', {
    source = 'codesearch_' .. source,
    title = finder.title,
    live = true,
    supports_live = true,
    show_empty = true,
    matcher = { sort = false },
    finder = create_task,
    format = function(picker_item)
      return integrations.format_item(picker_item.item)
    end,
    on_close = finder.close,
  }, opts or {}))
end

return M
