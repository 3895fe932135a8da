export function Definitions() {
  return <p>UNWRITTEN</p>;
}
