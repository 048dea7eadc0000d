-- The sources for Telescope: see :help codesearch-telescope.
local config = require('telescope.config')
local integrations = require('codesearch.integrations')
local rows = require('codesearch.picker.rows')

---@param entry table
local function format_entry(entry)
  return rows.join_chunks(integrations.format_item(entry.value))
end

---@param item codesearch.Item
---@param index integer
---@return table
local function to_entry(item, index)
  return {
    value = item,
    index = index,
    ordinal = item.text,
    text = item.text,
    display = format_entry,
    -- Telescope previews an unnamed buffer only under this name.
    filename = item.filename or '[No Name]',
    bufnr = item.bufnr,
    lnum = item.lnum,
    col = item.col,
    colend = item.kind ~= 'file' and item.end_col or nil,
  }
end

--- Gives every entry the same score, which keeps the server's order. Telescope's `empty` sorter would
--- drop the entries of a query that starts just before the previous query's completion is processed.
local function score_entry(_, _, entry, add_entry)
  add_entry(1, entry)
end

---@param source codesearch.SourceName
---@return fun(opts: table?)
local function create_picker_function(source)
  return function(opts)
    opts = opts or {}
    local finder = integrations.create_finder(source)
    local function find_entries(_, query, add_entry, on_complete)
      finder.find(query, function(items)
        for index, item in ipairs(items) do
          if add_entry(to_entry(item, index)) then
            return
          end
        end
        on_complete()
      end)
    end
    require('telescope.pickers')
      .new(opts, {
        prompt_title = finder.title,
        finder = setmetatable({ close = finder.close }, { __call = find_entries }),
        sorter = require('telescope.sorters').new({ score = score_entry }),
        previewer = config.values.grep_previewer(opts),
        push_cursor_on_edit = true,
      })
      :find()
  end
end

return require('telescope').register_extension({
  exports = {
    codesearch = create_picker_function('text'),
    text = create_picker_function('text'),
    files = create_picker_function('files'),
    symbols = create_picker_function('symbols'),
  },
})
