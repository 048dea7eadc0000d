-- Maps the server's lines to a buffer's rows. They differ after a lone CR, which LSP counts as a
-- line break and Neovim keeps inside the row.

---@class codesearch.LineMap
---@field lines string[] The buffer's text, split as the server splits it.
---@field private starts table<integer, [integer, integer]> The row and byte offset of each shifted line.
---@field private row_count integer
local LineMap = {}
LineMap.__index = LineMap

---@param bufnr integer A loaded buffer.
---@return codesearch.LineMap
function LineMap.from_buffer(bufnr)
  local rows = vim.api.nvim_buf_get_lines(bufnr, 0, -1, true)
  local is_unix = vim.bo[bufnr].fileformat == 'unix'
  local lines, starts = {}, {}
  for row, text in ipairs(rows) do
    -- In a file with mixed line endings, a trailing CR is the first half of a CRLF.
    if is_unix and text:byte(-1) == 13 then
      text = text:sub(1, -2)
    end
    local offset = 0
    repeat
      local cr_index = text:find('\r', offset + 1, true)
      table.insert(lines, text:sub(offset + 1, (cr_index or 0) - 1))
      if #lines ~= row then
        starts[#lines] = { row, offset }
      end
      offset = cr_index
    until not offset
  end
  return setmetatable({ lines = lines, starts = starts, row_count = #rows }, LineMap)
end

--- Converts a position of the server to a position in the buffer.
---@param line integer 1-based.
---@param column integer A byte column, with the same base as the returned one.
---@return integer row 1-based; one past the last row for a position after the last line.
---@return integer column
function LineMap:to_buffer_position(line, column)
  if line > #self.lines then
    return self.row_count + 1, column
  end
  local start = self.starts[line] or { line, 0 }
  return start[1], start[2] + column
end

return LineMap
