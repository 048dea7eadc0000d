-- Shows a replacement as a diff in a floating window, and asks whether to apply it.
local layout = require('codesearch.picker.layout')
local message = require('codesearch.message')
local rows = require('codesearch.picker.rows')

local M = {}

-- Bounds the time to draw the preview. The summary still counts every replacement.
local MAX_ROWS = 10000
local APPLY_KEYS, CANCEL_KEYS = { 'y', '<CR>' }, { 'n', 'q', '<Esc>' }
-- Bytes kept at each end of a long run of unchanged text.
local CONTEXT_BYTES = 80

--- `text`, with an ellipsis in place of its middle if it is long.
---@param text string
---@return string
local function truncate_context(text)
  if #text <= 3 * CONTEXT_BYTES then
    return text
  end
  local suffix_index = #text - CONTEXT_BYTES
  local prefix = text:sub(1, CONTEXT_BYTES + vim.str_utf_end(text, CONTEXT_BYTES))
  return prefix .. '…' .. text:sub(suffix_index + vim.str_utf_start(text, suffix_index))
end

--- The old and the new text of `hits`, consecutive lines that `edits` join, as highlighted chunks.
---@param hits table[]
---@param edits lsp.TextEdit[]
---@return codesearch.Chunk[] old_chunks
---@return codesearch.Chunk[] new_chunks
local function diff_lines(hits, edits)
  local text, line_offsets = '', {}
  for index, hit in ipairs(hits) do
    text = text .. (index > 1 and '\n' or '')
    line_offsets[hit.line - 1] = #text
    text = text .. hit.text
  end
  local function get_offset(position)
    local line_offset = line_offsets[position.line]
    return line_offset and line_offset + position.character or #text
  end
  local old_chunks, new_chunks, offset = {}, {}, 0
  for _, edit in ipairs(edits) do
    local from, to = get_offset(edit.range.start), get_offset(edit.range['end'])
    local unchanged = { truncate_context(text:sub(offset + 1, from)) }
    vim.list_extend(old_chunks, { unchanged, { text:sub(from + 1, to), 'CodeSearchRemoved' } })
    vim.list_extend(new_chunks, { unchanged, { (edit.newText:gsub('\r\n?', '\n')), 'CodeSearchAdded' } })
    offset = to
  end
  local unchanged = { truncate_context(text:sub(offset + 1)) }
  table.insert(old_chunks, unchanged)
  table.insert(new_chunks, unchanged)
  return old_chunks, new_chunks
end

--- Appends `chunks` to `output_rows`, one row for each of their lines.
---@param output_rows codesearch.Chunk[][]
---@param chunks codesearch.Chunk[]
---@param sign codesearch.Chunk
---@param first_line integer? The number to show beside the first row.
local function append_lines(output_rows, chunks, sign, first_line)
  local line_count = 0
  local function start_row()
    local number = first_line and first_line + line_count or ''
    table.insert(output_rows, { { ('%6s '):format(number), 'CodeSearchDim' }, sign })
    line_count = line_count + 1
  end
  start_row()
  for _, chunk in ipairs(chunks) do
    for index, text in ipairs(vim.split(chunk[1], '\n', { plain = true })) do
      if index > 1 then
        start_row()
      end
      table.insert(output_rows[#output_rows], { text, chunk[2] })
    end
  end
end

--- Appends the diff of one document to `output_rows`.
---@param output_rows codesearch.Chunk[][]
---@param change codesearch.FileChange
local function append_change(output_rows, change)
  table.insert(output_rows, { { ' ' .. rows.escape_path(change.file), 'CodeSearchFile' } })
  local hit_index, edit_index = 1, 1
  while change.hits[hit_index] and #output_rows < MAX_ROWS do
    local hits, edits = {}, {}
    repeat
      local hit = change.hits[hit_index]
      table.insert(hits, hit)
      hit_index = hit_index + 1
      while change.edits[edit_index] and change.edits[edit_index].range.start.line < hit.line do
        table.insert(edits, change.edits[edit_index])
        edit_index = edit_index + 1
      end
    until not (change.hits[hit_index] and edits[#edits].range['end'].line >= change.hits[hit_index].line - 1)
    local old_chunks, new_chunks = diff_lines(hits, edits)
    append_lines(output_rows, old_chunks, { '- ', 'Removed' }, hits[1].line)
    append_lines(output_rows, new_chunks, { '+ ', 'Added' })
  end
end

---@param changes codesearch.FileChange[]
---@param summary string
---@param notes string[]
---@param on_confirm fun() Runs after the window has closed.
function M.open_preview(changes, summary, notes, on_confirm)
  if vim.fn.getcmdwintype() ~= '' then
    return message.show_warning('the preview cannot open from the command-line window')
  end
  local pane = layout.open_dialog(summary, 'y apply · n cancel')
  local output_rows = vim.tbl_map(function(line)
    return { { ' ' .. line, 'CodeSearchWarning' } }
  end, message.wrap_text(notes, vim.api.nvim_win_get_width(pane.win) - 2))
  for _, change in ipairs(changes) do
    append_change(output_rows, change)
    if #output_rows >= MAX_ROWS then
      table.insert(
        output_rows,
        { { (' The preview is limited to %d rows.'):format(MAX_ROWS), 'CodeSearchWarning' } }
      )
      break
    end
  end
  rows.draw_rows(pane.buf, output_rows)
  vim.bo[pane.buf].modifiable = false
  layout.fit_dialog(pane)

  local function close_preview()
    layout.close_panes({ pane })
  end
  for _, key in ipairs(CANCEL_KEYS) do
    vim.keymap.set('n', key, close_preview, { buffer = pane.buf, nowait = true })
  end
  for _, key in ipairs(APPLY_KEYS) do
    vim.keymap.set('n', key, function()
      close_preview()
      on_confirm()
    end, { buffer = pane.buf, nowait = true })
  end
  vim.api.nvim_create_autocmd('WinLeave', { buffer = pane.buf, callback = vim.schedule_wrap(close_preview) })
  vim.bo[pane.buf].filetype = 'codesearch-replace'
end

return M
