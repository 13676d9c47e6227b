// Installed by nuhuh. `nuhuh init` rewrites this file and `nuhuh uninit` removes it.
import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"

const command = "GATE_COMMAND"

const sessions = path.join(os.homedir(), ".nuhuh", "opencode")
const keptFor = 7 * 24 * 3600 * 1000

/** @typedef {{ info: Record<string, any>, parts: Record<string, any>[] }} Message */

/** @type {(message: Message) => string} */
const textOf = ({ parts }) => parts.filter((part) => part.type === "text").map((part) => part.text).join("\n\n")

/** @type {(message: Message) => boolean} */
const isPrompt = (message) => message.info.role === "user" && !textOf(message).startsWith("nuhuh: ")

/** Writes the session down for nuhuh, less what it does not read. @type {(session: Record<string, any>, messages: Message[]) => string} */
function save(session, messages) {
  const records = [{ opencode: 1, id: session.id, parentID: session.parentID, cwd: session.directory, at: session.time.created }]
  for (const { info, parts } of messages) {
    for (const { type, text, tool, state } of parts) {
      const record = { role: info.role, message: info.id, agent: info.agent, at: state?.time?.end ?? info.time.created }
      if (type === "text") records.push({ ...record, text })
      if (type !== "tool") continue
      const { command, workdir, filePath, patchText } = state.input ?? {}
      const output = tool === "bash" ? state.output : undefined
      records.push({ ...record, tool, status: state.status, command, workdir, filePath, patchText, output, exit: state.metadata?.exit })
    }
  }
  const file = path.join(sessions, session.parentID ?? "", session.id + ".jsonl")
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
  for (const name of fs.readdirSync(sessions)) {
    const old = path.join(sessions, name)
    if (Date.now() - fs.statSync(old, { throwIfNoEntry: false })?.mtimeMs > keptFor) fs.rmSync(old, { recursive: true, force: true })
  }
  fs.writeFileSync(file + ".draft", records.map((record) => JSON.stringify(record) + "\n").join(""), { mode: 0o600 })
  fs.renameSync(file + ".draft", file)
  return file
}

/** @type {(payload: Record<string, unknown>) => Promise<{ reason?: string, systemMessage?: string }>} */
async function gate(payload) {
  const [shell, flag] = process.platform === "win32" ? ["powershell", "-Command"] : ["/bin/sh", "-c"]
  const answer = await new Promise((resolve, reject) => {
    const child = execFile(shell, [flag, command], { cwd: payload.cwd }, (error, output) => (error ? reject(error) : resolve(output)))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
  return JSON.parse(answer || "{}")
}

export const Nuhuh = async ({ client }) => {
  const pending = new Set()

  /** @type {(message: string) => Promise<unknown>} */
  async function tell(message) {
    if (process.argv.includes("run")) console.error(message)
    return client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {})
  }

  /** @type {(id: string) => Promise<void>} */
  async function check(id) {
    const [{ data: session }, { data: messages }] = await Promise.all([client.session.get({ path: { id } }), client.session.messages({ path: { id } })])
    const file = save(session, messages)
    const last = messages.at(-1)
    // A subagent's words have reached its parent by now, and a turn that broke off claims nothing.
    if (session.parentID || last?.info.role !== "assistant" || last.info.error || last.info.summary) return
    const answer = await gate({
      hook_event_name: "session.idle", session_id: id, transcript_path: file, cwd: session.directory, agent: last.info.agent,
      prompt_id: messages.findLast(isPrompt)?.info.id, last_assistant_message: textOf(last),
      stop_hook_active: !isPrompt(messages.findLast((message) => message.info.role === "user") ?? last),
    })
    if (answer.systemMessage) await tell(answer.systemMessage)
    if (!answer.reason) return
    const { data: now } = await client.session.messages({ path: { id }, query: { limit: 1 } })
    if (now.at(-1).info.id !== last.info.id) return void (await tell(answer.reason)) // The user has gone on.
    const { agent, providerID, modelID } = last.info
    await client.session.prompt({ path: { id }, body: { agent, model: { providerID, modelID }, parts: [{ type: "text", text: answer.reason }] } })
  }

  return {
    event: async ({ event }) => {
      if (event.type !== "session.idle") return
      const checking = check(event.properties.sessionID)
        .catch((error) => tell(`nuhuh: nothing was checked: ${error.message}; run nuhuh doctor`))
        .finally(() => pending.delete(checking))
      pending.add(checking)
    },
    // `opencode run` exits as soon as the session is idle, unless a plugin holds it here.
    dispose: async () => {
      while (pending.size > 0) await Promise.all(pending)
    },
  }
}
