export default function PullPane() {
  return null;
}
