-- Rows of highlighted text: building them from matches, and drawing them into a buffer.
local M = {}

local namespace = vim.api.nvim_create_namespace('codesearch.rows')

---@alias codesearch.Chunk [string, string?] Text and its highlight group.

--- Replaces control characters, which a file name may contain, without changing byte offsets.
---@param path string
---@return string
function M.escape_path(path)
  return (path:gsub('[%z\1-\31]', '?'))
end

--- Appends `text`, from byte `offset` on, to `chunks`, with `matches` highlighted.
---@param chunks codesearch.Chunk[]
---@param text string
---@param matches [integer, integer][] Sorted by start.
---@param offset integer
---@param highlight string? The group of the text outside the matches.
---@return codesearch.Chunk[] chunks
function M.append_matches(chunks, text, matches, offset, highlight)
  for _, match in ipairs(matches) do
    if match[2] > offset then
      local from = math.max(offset, match[1])
      table.insert(chunks, { text:sub(offset + 1, from), highlight })
      table.insert(chunks, { text:sub(from + 1, match[2]), 'CodeSearchMatch' })
      offset = match[2]
    end
  end
  table.insert(chunks, { text:sub(offset + 1), highlight })
  return chunks
end

--- The text of `chunks`, and its highlights as { { from, to }, group } in bytes.
---@param chunks codesearch.Chunk[]
---@return string text
---@return [[integer, integer], string][] highlights
function M.join_chunks(chunks)
  local parts, highlights, offset = {}, {}, 0
  for index, chunk in ipairs(chunks) do
    parts[index] = chunk[1]
    if chunk[2] and chunk[1] ~= '' then
      table.insert(highlights, { { offset, offset + #chunk[1] }, chunk[2] })
    end
    offset = offset + #chunk[1]
  end
  return table.concat(parts), highlights
end

--- Replaces the contents of a buffer with `rows`.
---@param bufnr integer
---@param rows codesearch.Chunk[][]
function M.draw_rows(bufnr, rows)
  local lines, highlights_by_row = {}, {}
  for index, chunks in ipairs(rows) do
    lines[index], highlights_by_row[index] = M.join_chunks(chunks)
  end
  vim.api.nvim_buf_clear_namespace(bufnr, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, lines)
  for index, highlights in ipairs(highlights_by_row) do
    for _, highlight in ipairs(highlights) do
      local options = { end_col = highlight[1][2], hl_group = highlight[2] }
      vim.api.nvim_buf_set_extmark(bufnr, namespace, index - 1, highlight[1][1], options)
    end
  end
end

return M
