// This module describes the JSON that Python sends. Only the type checker reads it.

/** @typedef {[number, number, number]} Point */

/**
 * A finding, or an error of the compiler. Only what happened in the run has a tick.
 * @typedef {object} Finding
 * @property {string} file
 * @property {number} line
 * @property {string} severity
 * @property {string} rule
 * @property {string} message
 * @property {number} [tick]
 * @property {number | null} [step]
 * @property {number} [piece] It is -1 if no piece is known.
 */

/**
 * @typedef {object} Thread
 * @property {number} number
 * @property {string} script
 * @property {number} start The tick of its birth.
 * @property {number | null} end
 * @property {number} from It exists from the moment before this step.
 * @property {number | null} to
 * @property {string} status
 * @property {number} [killer]
 * @property {number} [signal] The line of the signal that ended it.
 */

/** @typedef {{name: string, text: string}} SourceFile */

/**
 * A step is one run of one statement. A line is an index into `lines`. Channel `8 * piece + n` is a move for n up to
 * 2, a turn up to 5, then the scale and the visibility.
 * @typedef {object} RunRecord
 * @property {string} title
 * @property {string} engine
 * @property {number} rate Ticks in a second.
 * @property {number} ticks
 * @property {number | null} cutAt The recording is full from this tick on.
 * @property {[tick: number, name: string][]} stages
 * @property {string[]} scripts
 * @property {string[]} pieces
 * @property {number[]} drivers By joint, the piece that moves it, or -1.
 * @property {number} handedness It is -1 if the script counts x moves and z turns the other way round, or else 1.
 * @property {number[]} rest By channel, its first value.
 * @property {Record<number, number[]>} tracks By channel, ticks and values in turn, joined by straight lines.
 * @property {Record<number, [step: number, instantValue: number | null][]>} commands By channel.
 * @property {Record<"ticks" | "poseTicks" | "threads" | "lines" | "contexts", number[]>} steps
 * @property {[script: number, mask: number, values: number[], names: number, callers: number[][]][]} contexts
 * A caller is a script and a line.
 * @property {string[][]} locals These are the lists of names that contexts refer to.
 * @property {Record<number, number>} sleeps By step, milliseconds.
 * @property {Record<number, number>} waits By step, a channel.
 * @property {Thread[]} threads
 * @property {{name: string, changes: [step: number, tick: number, value: number][], isPort?: boolean}[]} variables
 * @property {{slot: number, targets: [number, Point | null][], muzzles: [tick: number, piece: number][]}[]} weapons
 * @property {[tick: number, muzzle: Point, target: Point][]} shots
 * @property {[tick: number, kind: string, piece: number, name: string][]} effects
 * @property {Finding[]} findings
 * @property {SourceFile[]} files
 * @property {[file: number, line: number][]} lines
 */

/**
 * @typedef {object} Joint
 * @property {string} name
 * @property {number} parent
 * @property {Point} offset
 * @property {number[]} rotation
 * @property {number} scale
 * @property {Point} emitAt
 * @property {Point} barrel It points this way if it is a muzzle.
 * @property {number} first Its triangles begin at this index.
 * @property {number} count
 */

/**
 * @typedef {object} SceneRecord
 * @property {boolean} hasModel
 * @property {Joint[]} joints
 * @property {string} vertices Base 64 of x, y, z, u and v as 32-bit floats.
 * @property {string} indices Base 64 of 32-bit integers.
 * @property {string} picture A data: address, or empty.
 * @property {boolean} isAtlas
 * @property {string[]} missingTextures
 */

/** @typedef {Record<"cost" | "instructions" | "wakeups" | "callins" | "threads" | "engine_calls" | "animations" | "animation_steps" | "stack", number>} Work */

/**
 * @typedef {object} PhaseDetails
 * @property {(Work & {name: string})[]} scripts
 * @property {(Work & {path: string, line: number})[]} lines
 * @property {{script: string, path: string, line: number, wakeups: number, cost: number}[]} polling
 */

/** @typedef {"idle" | "moving" | "fighting"} Phase */
/** @typedef {Record<Phase, (Work & PhaseDetails) | null> & {stopped: string | null}} Profile */
/** @typedef {{tick: number, kind: string, values: (number | string)[], label: string, remark?: string}} Action */

/**
 * The server's answer to `run`. It has no run if the script has never compiled.
 * @typedef {object} RunAnswer
 * @property {number} version
 * @property {Finding[]} errors
 * @property {SourceFile[]} brokenFiles
 * @property {SceneRecord} [scene]
 * @property {number} [sceneVersion]
 * @property {RunRecord} [run]
 * @property {string[]} [remarks]
 * @property {number} [bornAt]
 * @property {number} [lastTick]
 * @property {string[]} [abilities]
 * @property {string[]} [ports]
 */
