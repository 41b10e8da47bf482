/** @import { Change, Character, Session } from "../js/types/schema.js" */

/**
 * Keys that identify the current scene, turn, action or call. Each changes when a new one begins, even an identical
 * one. Pass one to `Game.draft`, so that a draft is discarded when its scope ends.
 */
export class Scopes {
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    /** The revision at which each scope began. It is plain data, which can be saved with `Game.drafts`. */
    this.began = {
      /** Or the revision at which the page first saw the scene. */
      scene: session.revision,
      /** Each character's latest action or rest. @type {Map<string, number>} */
      action: new Map(),
      /** Each character's latest roll that could be rerolled, or reroll. @type {Map<string, number>} */
      roll: new Map(),
      /** The latest call on each character, or attack on it. @type {Map<string, number>} */
      call: new Map(),
    };
  }

  /**
   * @param {Session} session
   * @param {Change} [change] Absent after a resync, when any change may have been missed.
   */
  update(session, change) {
    const before = this.#session;
    this.#session = session;
    if (!change && session.cursor !== before.cursor) this.began.scene = session.revision;
    for (const event of change?.events ?? []) {
      const id = event.subject?.id ?? "";
      const sceneUndone =
        event.undone && (event.undone.revision === this.scene || session.scene.name !== before.scene.name);
      if (event.sceneStarted || event.sceneEnded || sceneUndone) this.began.scene = session.revision;
      const acted = event.actionResolved && !event.actionResolved.defence && !event.actionResolved.reroll;
      if (acted || event.attacked || event.rested) this.began.action.set(id, session.revision);
      if (event.actionResolved) this.began.roll.set(id, session.revision);
      if (event.rollCalled || event.defenceOwed) this.began.call.set(id, session.revision);
    }
  }

  get scene() {
    return this.began.scene;
  }

  /** Changes when a turn, a phase or the scene ends. */
  get turn() {
    const { round, phase, activeCharacterId, freePlay } = this.#session.scene;
    return [this.scene, round, phase, activeCharacterId, freePlay];
  }

  /**
   * Changes when `turn` does, and when the character acts or rests.
   * @param {Character} character
   */
  action({ id }) {
    return [this.turn, this.began.action.get(id)];
  }

  /**
   * Changes when `turn` does, and when the character acts, defends or rerolls.
   * @param {Character} character
   */
  roll({ id }) {
    return [this.turn, this.began.roll.get(id)];
  }

  /**
   * Changes when `action` does, and with each call or attack on the character.
   * @param {Character} character
   */
  pendingRoll(character) {
    return [this.action(character), this.began.call.get(character.id), character.play.calledRoll];
  }
}
