// The available tools that can create a Python environment and install a wheel into it.
import * as path from "node:path";
import { type Command, findProgram, getConfiguredProgram, isWindows, runProgram } from "./programs";

interface InstallStep {
  command: Command;
  description: string;
  /** The most likely fix if `command` fails. */
  advice: string;
}

export type Installer = (environment: string, wheel: string) => InstallStep[];

const CREATE_STEP = {
  description: "creating a Python environment",
  advice: "It needs Python 3.15 or newer with venv (python3-venv on Debian and Ubuntu), or uv.",
};
const INSTALL_STEP = {
  description: "installing the server",
  advice: "It downloads libraries once, so check the network.",
};

// A system's `python3` is often older than another installed beside it.
const PYTHON_NAMES = isWindows ? ["py", "python", "python3"] : ["python3", "python", "python3.15"];

export function getEnvironmentPython(environment: string): string {
  return path.join(environment, isWindows ? "Scripts/python.exe" : "bin/python");
}

/** In order of preference. A configured Python is the only candidate. */
export async function findInstallers(cwd: string): Promise<Installer[]> {
  const configured = getConfiguredProgram("python");
  if (configured) {
    if (await isSupportedPython(configured, cwd)) return [createPipInstaller(configured)];
    throw new Error(`The setting codesearch.python names ${configured}, which is not Python 3.15 or newer.`);
  }
  const uv = findProgram("uv");
  const installers = uv ? [createUvInstaller(uv)] : [];
  for (const python of PYTHON_NAMES.map(findProgram)) {
    if (python && (await isSupportedPython(python, cwd))) return [...installers, createPipInstaller(python)];
  }
  return installers;
}

function createUvInstaller(uv: string): Installer {
  return (environment, wheel) => [
    { ...CREATE_STEP, command: [uv, "venv", "--no-project", "--python", ">=3.15", environment] },
    {
      ...INSTALL_STEP,
      command: [
        uv,
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        getEnvironmentPython(environment),
        wheel,
      ],
    },
  ];
}

function createPipInstaller(python: string): Installer {
  return (environment, wheel) => [
    { ...CREATE_STEP, command: [python, "-m", "venv", environment] },
    {
      ...INSTALL_STEP,
      command: [
        getEnvironmentPython(environment),
        "-m",
        "pip",
        "install",
        "--no-input",
        "--no-user",
        "--prefer-binary",
        wheel,
      ],
    },
  ];
}

function isSupportedPython(python: string, cwd: string): Promise<boolean> {
  return runProgram([python, "-c", "import sys; sys.exit(sys.version_info < (3, 15))"], {
    cwd,
    timeout: 30_000,
  }).then(
    () => true,
    () => false,
  );
}
