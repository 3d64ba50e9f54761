declare module "*/d3.min.js" {
  export * from "d3";
}
