-- What the sources for Telescope, fzf-lua and snacks.picker share.
local highlights = require('codesearch.highlights')
local layout = require('codesearch.picker.layout')
local message = require('codesearch.message')
local rows = require('codesearch.picker.rows')
local server = require('codesearch.server')
local sources = require('codesearch.sources')

local M = {}

-- Above the windows of all three pickers.
local STATUS_ZINDEX = 200

---@class codesearch.Finder Runs the queries of one third-party picker.
---@field title string
---@field root string?
---@field find fun(query: string, on_items: fun(items: codesearch.Item[])) Cancels the previous query.
---@field close fun() Cancels the pending query and removes the status. A later `find` resumes.

--- Shows the summary and notes of `page` above the command line: the pickers have no area
--- for several sentences.
---@param page codesearch.Page
---@return codesearch.Pane?
local function open_status(page)
  local lines = message.wrap_text({ page.summary, unpack(page.notes) }, vim.o.columns)
  if #lines == 0 or (page.is_complete and #page.notes == 0) then
    return nil
  end
  local pane = layout.open_pane({
    relative = 'editor',
    anchor = 'SW',
    row = vim.o.lines - vim.o.cmdheight,
    col = 0,
    width = vim.o.columns,
    height = #lines,
    border = 'none',
    focusable = false,
    noautocmd = true,
    zindex = STATUS_ZINDEX,
  })
  rows.draw_rows(
    pane.buf,
    vim.tbl_map(function(line)
      return { { line, 'CodeSearchWarning' } }
    end, lines)
  )
  return pane
end

--- Creates a finder for the project of the current buffer.
---@param source codesearch.SourceName
---@return codesearch.Finder
function M.create_finder(source)
  highlights.define_groups()
  local bufnr = vim.api.nvim_get_current_buf()
  local root = server.resolve_root(bufnr)
  local finder = { title = sources.format_title(source, root), root = root }
  local cancel_request, status_pane = function() end, nil

  function finder.find(query, on_items)
    cancel_request()
    cancel_request = sources.fetch_page(source, query, bufnr, function(page)
      layout.close_panes({ status_pane })
      status_pane = open_status(page)
      on_items(page.items)
    end)
  end

  function finder.close()
    cancel_request()
    layout.close_panes({ status_pane })
  end

  return finder
end

--- `item` as `path:line:column: text  container`.
---@param item codesearch.Item
---@return codesearch.Chunk[]
function M.format_item(item)
  local is_file = item.kind == 'file'
  local chunks =
    rows.append_matches({}, rows.escape_path(item.file), is_file and item.matches or {}, 0, 'CodeSearchFile')
  if item.lnum then
    table.insert(chunks, { (':%d:%d: '):format(item.lnum, item.col), 'CodeSearchDim' })
  end
  if not is_file then
    -- An escape character must not reach the terminal in which fzf runs.
    local text = item.text:gsub('[\1-\31]', ' ')
    local indent = math.min(#text:match('^ *'), item.matches[1] and item.matches[1][1] or #text)
    rows.append_matches(chunks, text, item.matches, indent)
  end
  if item.container then
    table.insert(chunks, { '  ' .. rows.escape_path(item.container), 'CodeSearchContainer' })
  end
  return chunks
end

return M
