-- Formats the picker's list: a sign, the location column, the line with its matches, and the container.
local rows = require('codesearch.picker.rows')

local M = {}

local get_width = vim.api.nvim_strwidth

local MAX_LOCATION_WIDTH_RATIO, MAX_CONTAINER_WIDTH_RATIO = 0.35, 0.35
local SIGN_WIDTH, COLUMN_GAP = 2, 2
-- Characters kept before a match that would otherwise be past the window's right edge.
local LEADING_CHARACTER_COUNT = 12

local HELP_ENTRIES = {
  { 'open file · "open file"', 'both words on a line · a phrase' },
  { 're:open_\\w+', 'a regular expression' },
  { 'open OR close · open not:close', 'either · one without the other' },
  { 'sym:open_file · ref:open_file', 'definitions · references' },
  { 'path:src/ · -path:test · lang:c', 'files by path or language' },
  { 'changed:yes · changed:main', 'files changed since HEAD · a revision' },
  { 'open:yes · has:text · -has:text', 'open files · with or without a text' },
  { 'in:code · in:comment · -in:string', 'matches by their syntax' },
  { 'case:yes · word:yes', 'exact case · whole words' },
  { 'Shift+Up · ^R ^W', 'history · the word under the cursor' },
}
local HELP_SYNTAX_WIDTH = 36

--- Truncates `text` on the left to `width` cells, which keeps a path's file name.
---@param text string
---@param width integer
---@return integer offset The number of leading bytes to replace with an ellipsis.
local function find_left_truncation(text, width)
  local excess = get_width(text) - width
  if excess <= 0 then
    return 0
  end
  local offset = math.floor(excess / 2)
  repeat
    offset = offset + 1
    offset = offset + vim.str_utf_end(text, offset)
  until offset >= #text or get_width(text:sub(offset + 1)) < width
  return offset
end

--- The number of leading bytes to omit: the indentation, and more if `match` would not be visible.
---@param text string
---@param match [integer, integer]
---@param width integer
---@return integer offset
---@return string ellipsis
local function find_text_start(text, match, width)
  local indent = math.min(#text:match('^ *'), match[1])
  if match[2] - indent <= width or get_width(text:sub(indent + 1, match[2])) <= width then
    return indent, ''
  end
  local prefix = text:sub(indent + 1, match[1])
  local omitted_count = vim.fn.strchars(prefix) - LEADING_CHARACTER_COUNT
  if omitted_count <= 0 then
    return indent, ''
  end
  return match[1] - #vim.fn.strcharpart(prefix, omitted_count), '…'
end

--- The path and line number of `item` in at most `width` cells.
---@param item codesearch.Item
---@param width integer
---@return codesearch.Chunk[]
local function format_location(item, width)
  local path, suffix = rows.escape_path(item.file), item.lnum and ':' .. item.lnum or ''
  local offset = find_left_truncation(path, width - #suffix)
  local chunks = { { offset > 0 and '…' or '', 'CodeSearchFile' } }
  rows.append_matches(chunks, path, item.kind == 'file' and item.matches or {}, offset, 'CodeSearchFile')
  table.insert(chunks, { suffix, 'CodeSearchDim' })
  return chunks
end

--- The line of `item` in `width` cells. It is truncated to keep the container visible at the right edge.
---@param item codesearch.Item
---@param width integer
---@return codesearch.Chunk[]
local function format_text(item, width)
  local container = rows.escape_path(item.container or '')
  if item.container then
    local offset = find_left_truncation(container, math.ceil(width * MAX_CONTAINER_WIDTH_RATIO))
    container = (' '):rep(COLUMN_GAP) .. (offset > 0 and '…' or '') .. container:sub(offset + 1) .. ' '
  end
  width = math.max(2, width - get_width(container))

  local text = item.text:gsub('[\1-\31]', ' ')
  local offset, prefix = find_text_start(text, item.matches[1] or { 0, 0 }, width - 1)
  local visible_text, suffix = text:sub(offset + 1), ''
  if get_width(prefix .. visible_text) > width then
    visible_text, suffix = vim.fn.printf('%.*S', width - get_width(prefix) - 1, visible_text), '…'
  end
  local chunks =
    rows.append_matches({ { prefix } }, text:sub(1, offset + #visible_text), item.matches, offset)
  local padding = item.container and (' '):rep(width - get_width(prefix .. visible_text .. suffix)) or ''
  return vim.list_extend(chunks, { { suffix .. padding }, { container, 'CodeSearchContainer' } })
end

--- Draws the rows of `page` from `first_index` on, as many as fit in the window.
---@param pane codesearch.Pane
---@param page codesearch.Page
---@param marked table<integer, true> By item index.
---@param first_index integer
function M.draw_items(pane, page, marked, first_index)
  local width, location_width = vim.api.nvim_win_get_width(pane.win) - SIGN_WIDTH, 0
  for _, item in ipairs(page.items) do
    if item.kind ~= 'file' then
      location_width = math.max(location_width, get_width(item.file .. ':' .. item.lnum))
    end
  end
  location_width = math.min(location_width, math.ceil(width * MAX_LOCATION_WIDTH_RATIO))

  local output_rows = {}
  for index = first_index, math.min(#page.items, first_index + vim.api.nvim_win_get_height(pane.win) - 1) do
    local item = page.items[index]
    local sign = marked[index] and '● ' or index <= page.suggestion_count and '→ ' or '  '
    local location = format_location(item, item.kind == 'file' and width or location_width)
    local chunks = vim.list_extend({ { sign, 'CodeSearchSign' } }, location)
    if item.kind ~= 'file' then
      table.insert(
        chunks,
        { (' '):rep(location_width + COLUMN_GAP - get_width((rows.join_chunks(location)))) }
      )
      vim.list_extend(chunks, format_text(item, width - location_width - COLUMN_GAP))
    end
    table.insert(output_rows, chunks)
  end
  rows.draw_rows(pane.buf, output_rows)
end

--- Draws a summary of the query language, for an empty prompt.
---@param pane codesearch.Pane
function M.draw_help(pane)
  rows.draw_rows(
    pane.buf,
    vim.tbl_map(function(entry)
      local padding = (' '):rep(HELP_SYNTAX_WIDTH - get_width(entry[1]))
      return { { '  ' .. entry[1] .. padding }, { entry[2], 'CodeSearchDim' } }
    end, HELP_ENTRIES)
  )
end

return M
