import type { Upload } from "@sdk";
import { expect, test } from "vitest";
import { addImages, fileRefusal, sendWithImages, type DraftImage } from "./images";

const bytes = (text: string) => Uint8Array.from(text, (character) => character.charCodeAt(0));
const png = bytes("\x89PNG\r\n\x1a\n");
const uploads = (key: string) => sendWithImages(key, undefined, (sent: Upload[]) => Promise.resolve(sent));

test("a file is judged by its bytes and its size, whatever its name", () => {
  for (const start of ["\xff\xd8\xff\xe0", "GIF89a", "RIFF\n\0\0\0WEBP"]) {
    expect(fileRefusal("shot", 9, bytes(start), [])).toBeUndefined();
  }
  expect(fileRefusal("logo.png", 9, bytes("<svg xmlns"), [])).toContain("logo.png is not a PNG");
  expect(fileRefusal("big.png", 21 << 20, png, [])).toContain("20 MiB");
  expect(fileRefusal("more.png", 9 << 20, png, [{ bytes: 15 << 20 } as DraftImage])).toContain("the next one");
});

test("the good files of a mixed drop are kept, and stay until they have been sent", async () => {
  const large = new Uint8Array(100_000).fill(0xfe);
  large.set(png);
  await expect(addImages("d", [new File(["text"], "a.txt"), new File([large], "b.png")])).rejects.toThrow("a.txt");
  await expect(sendWithImages("d", "Takes no images", () => Promise.resolve())).rejects.toThrow("Takes no images");
  await expect(sendWithImages("d", undefined, () => Promise.reject(new Error("Offline")))).rejects.toThrow("Offline");
  expect(await uploads("d")).toEqual([{ name: "b.png", data: Buffer.from(large).toString("base64") }]);
  expect(await uploads("d")).toEqual([]);
});
