export function Parallel() {
  return <p>UNWRITTEN</p>;
}
