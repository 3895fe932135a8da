import { useArtifactDialogs } from "@/state/artifacts/artifacts";
import { AttachDialog } from "./AttachDialog";
import { Gallery } from "./Gallery";
import { Viewer } from "./Viewer";

export function ArtifactDialogs() {
  const { gallery, viewer, attach } = useArtifactDialogs();
  const close = (dialog: "gallery" | "viewer" | "attach") => () => useArtifactDialogs.setState({ [dialog]: undefined });
  return (
    <>
      {gallery && <Gallery {...gallery} onClose={close("gallery")} />}
      {viewer && <Viewer {...viewer} onClose={close("viewer")} />}
      {attach && <AttachDialog {...attach} onClose={close("attach")} />}
    </>
  );
}
