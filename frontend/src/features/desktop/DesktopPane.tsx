export default function DesktopPane() {
  return null;
}
