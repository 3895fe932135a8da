export function Landing() {
  return <p>UNWRITTEN</p>;
}
