import type { Message } from "@sdk";

export interface Move {
  id: string;
  position: number;
}

/** The move that puts one message in another's place. There is none if either has left the queue meanwhile. */
export function moveOnto(queue: Message[], id: string, targetId: string | undefined): Move | undefined {
  const placeOf = (wanted: string | undefined) => queue.findIndex((one) => one.id === wanted && !one.steering);
  const position = placeOf(targetId);
  return position < 0 || placeOf(id) < 0 || id === targetId ? undefined : { id, position };
}

/** The queue as it will be once the daemon has made a move. */
export function afterMove(queue: Message[], move: Move | undefined): Message[] {
  const moved = queue.find(({ id }) => id === move?.id);
  return move && moved ? queue.filter((one) => one !== moved).toSpliced(move.position, 0, moved) : queue;
}

export function isNext(queue: Message[], message: Message): boolean {
  return queue.find(({ steering }) => !steering) === message;
}
