import { Button } from "@/ui/Button";
import { withoutAnsi } from "@/ui/format";
import { decode, Drawn } from "@/ui/Pictures";
import { Problem } from "@/ui/Problem";
import type { Artifact } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { Download, Play } from "lucide-react";
import { useCallback, useState } from "react";
import { api } from "@/state/connection";
import { saveArtifact } from "./artifacts";
import { sizeOf } from "./facts";

export interface ArtifactProps {
  agentId: string;
  artifact: Artifact;
}

const briefly = 30_000;

/** Its pixels, scaled down to at most this many along the longer side. */
export function useImage({ agentId, artifact: { id, name } }: ArtifactProps, longestSide: number) {
  return useQuery({
    queryKey: ["artifact-image", agentId, id, longestSide],
    queryFn: () => decode({ id, name, load: () => api().attachment(agentId, id) }, longestSide),
    gcTime: briefly,
  });
}

export function ArtifactImage(props: ArtifactProps & { longestSide: number; className: string }) {
  const { artifact, longestSide, className } = props;
  const { data, error } = useImage(props, longestSide);
  if (error) return <span className="p-3 text-soft">This image could not be shown.</span>;
  return data && <Drawn source={data} name={artifact.caption || artifact.name} className={className} />;
}

/** The end of a text, from the start of a line, since that is where a log says how things went. */
export function useTextEnd({ agentId, artifact: { id, bytes } }: ArtifactProps, maxBytes: number) {
  return useQuery({
    queryKey: ["artifact-text", agentId, id, maxBytes],
    queryFn: async () => {
      const cut = bytes > maxBytes;
      const text = await (await api().attachmentFrom(agentId, id, cut ? bytes - maxBytes : 0)).text();
      const plain = withoutAnsi(text).trimEnd();
      return { cut, text: cut ? plain.slice(plain.indexOf("\n") + 1) : plain };
    },
    gcTime: briefly,
  });
}

const loadsUnaskedBytes = 16 << 20;

/** The route needs the token, so the player is given the bytes. */
export function ArtifactVideo({ agentId, artifact, eager }: ArtifactProps & { eager?: boolean }) {
  const [asked, setAsked] = useState(false);
  const [unplayable, setUnplayable] = useState(false);
  const wanted = asked || eager === true || artifact.bytes <= loadsUnaskedBytes;
  // QuickTime's files are MP4 to a browser. Either type keeps the bytes from being taken for a page.
  const type = artifact.mediaType === "video/webm" ? "video/webm" : "video/mp4";
  const { data, error, refetch } = useQuery({
    queryKey: ["artifact-video", agentId, artifact.id],
    queryFn: async () => new Blob([await api().attachment(agentId, artifact.id)], { type }),
    enabled: wanted,
    gcTime: briefly,
  });
  const load = useCallback(
    (player: HTMLVideoElement) => {
      if (!data) return;
      const address = URL.createObjectURL(data);
      player.src = address;
      return () => URL.revokeObjectURL(address);
    },
    [data],
  );

  if (error) return <Problem error={error} onRetry={() => void refetch()} />;
  if (unplayable) {
    return (
      <div role="status" className="space-y-2.5 p-4 text-center text-soft">
        <p>This video cannot be played here: its codec is not installed, or it is damaged.</p>
        <Button icon={Download} onClick={() => saveArtifact(agentId, artifact)}>
          Save it to play elsewhere
        </Button>
      </div>
    );
  }
  if (!data) {
    return (
      <Button icon={Play} busy={wanted} onClick={() => setAsked(true)}>
        {wanted ? "Loading…" : `Play (${sizeOf(artifact)})`}
      </Button>
    );
  }
  return (
    <video
      ref={load}
      controls
      autoPlay={asked}
      aria-label={artifact.caption || artifact.name}
      className="size-full"
      onError={() => setUnplayable(true)}
      // Without the picture's codec, some players go on with only the sound.
      onLoadedData={({ currentTarget }) => setUnplayable(currentTarget.videoWidth === 0)}
    />
  );
}
