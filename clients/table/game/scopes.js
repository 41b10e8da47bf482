/** @import { Change, Character, Session } from "../../js/types/schema.js" */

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
      /**
       * The scenes that undoing could bring back, and last the current one. For a scene whose start the page did not
       * see, it is the revision at which the page first saw it, negated.
       */
      scenes: [-session.revision],
      /** The latest resync that missed a change. */
      resync: 0,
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
    const sameName = session.scene.name === before.scene.name;
    if (change) this.#updateScenes(change, sameName);
    else if (session.cursor !== before.cursor) {
      this.began.resync = session.revision;
      this.began.scenes = [sameName && session.scene.name ? this.scene : -session.revision];
    }
    for (const event of change?.events ?? []) {
      const id = event.subject?.id ?? "";
      const acted = event.actionResolved && !event.actionResolved.defence && !event.actionResolved.reroll;
      if (acted || event.attacked || event.rested) this.began.action.set(id, session.revision);
      if (event.actionResolved) this.began.roll.set(id, session.revision);
      if (event.rollCalled || event.defenceOwed) this.began.call.set(id, session.revision);
    }
  }

  /**
   * @param {Change} change
   * @param {boolean} sameName The scene has the name that it had before.
   */
  #updateScenes({ revision, events }, sameName) {
    const { scenes } = this.began;
    if (events.some((event) => event.sceneStarted || event.sceneEnded)) scenes.push(revision);
    const undone = events.find((event) => event.undone)?.undone;
    if (!undone) return;
    // Of a batch that the page never saw, only the scene's name can tell whether it started one.
    const unseenBatch = undone.undoneKind === "batch" && undone.revision <= -this.scene;
    const ofScene = ["sceneStarted", "sceneEnded"].includes(undone.undoneKind) || (unseenBatch && !sameName);
    if (ofScene || undone.revision === this.scene) scenes.pop();
    if (scenes.length === 0) scenes.push(-revision);
  }

  /** Changes when a scene starts or ends, and changes back if that is undone. */
  get scene() {
    return this.began.scenes[this.began.scenes.length - 1];
  }

  /** Changes when a turn, a phase or the scene ends. */
  get turn() {
    const { round, phase, activeCharacterId, freePlay } = this.#session.scene;
    return [this.scene, this.began.resync, round, phase, activeCharacterId, freePlay];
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
