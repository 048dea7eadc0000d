-- Shows the lines around an item. No file is loaded as a buffer, so a preview starts no other language
-- server, runs no ftplugin and adds nothing to the buffer list.
local LineMap = require('codesearch.documents.line_map')
local items = require('codesearch.items')
local layout = require('codesearch.picker.layout')
local stamps = require('codesearch.documents.stamps')

local M = {}

local namespace = vim.api.nvim_create_namespace('codesearch.preview')

-- Limits that keep a preview faster than the key repeat rate.
local CONTEXT_LINES = 100
local MAX_FILE_BYTES = 8 * 2 ^ 20
local MAX_LINE_BYTES = 1000

local UTF8_BOM = '\239\187\191'
local ENCODINGS_BY_BOM = { ['\255\254'] = 'utf-16le', ['\254\255'] = 'utf-16be' }

---@param path string
---@return string?
local function read_text(path)
  local stat = vim.uv.fs_stat(path)
  local file = stat and stat.type == 'file' and stat.size <= MAX_FILE_BYTES and io.open(path, 'rb')
  if not file then
    return nil
  end
  local text = file:read('*a')
  file:close()
  local encoding = ENCODINGS_BY_BOM[text:sub(1, 2)]
  if encoding then
    return vim.iconv(text:sub(3), encoding, 'utf-8')
  end
  return vim.startswith(text, UTF8_BOM) and text:sub(#UTF8_BOM + 1) or text
end

--- Lines `first_line` to `last_line` of an item's document, from its buffer if that is current.
---@param item codesearch.Item
---@param first_line integer
---@param last_line integer
---@return string[]
local function read_lines(item, first_line, last_line)
  local bufnr = items.find_loaded_buffer(item)
  if bufnr and not stamps.is_stale(bufnr) then
    return vim.list_slice(LineMap.from_buffer(bufnr).lines, first_line, last_line)
  end
  local text = item.filename and read_text(item.filename) or ''
  if text:find('\r', 1, true) then
    text = text:gsub('\r\n?', '\n')
  end
  local lines, start_index = {}, 1
  for line = 1, last_line do
    if start_index > #text then
      break
    end
    local end_index = text:find('\n', start_index, true) or #text + 1
    if line >= first_line then
      table.insert(lines, text:sub(start_index, math.min(end_index - 1, start_index + MAX_LINE_BYTES)))
    end
    start_index = end_index + 1
  end
  return lines
end

---@param bufnr integer
---@param path string
local function highlight_syntax(bufnr, path)
  local filetype = vim.filetype.match({ filename = path, buf = bufnr }) or ''
  if vim.b[bufnr].codesearch_filetype ~= filetype then
    vim.b[bufnr].codesearch_filetype = filetype
    vim.treesitter.stop(bufnr)
    local language = vim.treesitter.language.get_lang(filetype)
    local has_queries = language and #vim.treesitter.query.get_files(language, 'highlights') > 0
    if not (has_queries and pcall(vim.treesitter.start, bufnr, language)) then
      vim.bo[bufnr].syntax = filetype
    end
  end
end

--- Centers `row` in the window, and scrolls horizontally if byte `column` would not be visible.
---@param win integer
---@param row integer
---@param column integer
local function reveal_position(win, row, column)
  vim.api.nvim_win_call(win, function()
    local topline = math.max(1, row - math.floor(vim.api.nvim_win_get_height(0) / 2))
    local width, screen_column = vim.api.nvim_win_get_width(0), vim.fn.virtcol({ row, column + 1 })
    local leftcol = screen_column > width * 0.75 and screen_column - math.floor(width / 2) or 0
    vim.fn.winrestview({ lnum = row, col = column, topline = topline, leftcol = leftcol })
  end)
end

---@param pane codesearch.Pane
---@param item codesearch.Item?
function M.show_item(pane, item)
  local options = vim.wo[pane.win][0]
  vim.api.nvim_buf_clear_namespace(pane.buf, namespace, 0, -1)
  local title = item and item.file .. (item.container and ' · ' .. item.container or '')
  layout.set_title(pane, title or '', 'CodeSearchTitle', 'left')
  options.number = item ~= nil
  if not item then
    options.statuscolumn = ''
    layout.highlight_row(pane, nil)
    return vim.api.nvim_buf_set_lines(pane.buf, 0, -1, false, {})
  end

  local line = item.lnum or 1
  local first_line = math.max(1, line - CONTEXT_LINES)
  local lines = read_lines(item, first_line, line + CONTEXT_LINES)
  if first_line + #lines <= line then
    first_line, lines = line, {}
  end
  local row, matches = line - first_line + 1, {}
  if item.kind ~= 'file' then
    -- `matches` are offsets into the server's text, which may be decoded differently or truncated.
    lines[row], matches = item.text, item.matches
  end
  vim.api.nvim_buf_set_lines(pane.buf, 0, -1, false, lines)
  highlight_syntax(pane.buf, item.filename or item.file)
  layout.highlight_row(pane, item.lnum and row)
  for _, match in ipairs(matches) do
    local extmark = { end_col = match[2], hl_group = 'CodeSearchMatch', strict = false }
    vim.api.nvim_buf_set_extmark(pane.buf, namespace, row - 1, match[1], extmark)
  end

  local number_width = #tostring(first_line + #lines) + 1
  options.statuscolumn = ('%%#CodeSearchDim#%%%d{v:lnum + %d} '):format(number_width, first_line - 1)
  reveal_position(pane.win, row, matches[1] and matches[1][1] or 0)
end

--- Scrolls by half a window.
---@param pane codesearch.Pane
---@param direction 1|-1
function M.scroll_window(pane, direction)
  vim.api.nvim_win_call(pane.win, function()
    vim.cmd.normal({ vim.keycode(direction > 0 and '<C-d>' or '<C-u>'), bang = true })
  end)
end

return M
