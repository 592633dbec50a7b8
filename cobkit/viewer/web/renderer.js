// This module draws the ground, the shadow and the model with WebGL 2.

import { fitCanvas } from "./dom.js";
import { matrixOf, multiply } from "./math.js";

/** @import { View } from "./camera.js" */
/** @import { PlacedJoint, Scene } from "./scene.js" */

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
uniform mat4 view, model;
out vec3 world;
out vec2 spot;
void main() {
  world = (model * vec4(position, 1)).xyz;
  spot = uv;
  gl_Position = view * vec4(world, 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 world;
in vec2 spot;
uniform sampler2D picture;
uniform vec4 tint;
uniform vec3 light;
uniform float reach;
out vec4 colour;
const vec3 BACKGROUND = vec3(0.165, 0.19, 0.235);
void main() {
  vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
  vec4 paint = texture(picture, spot);
  if (reach > 0.0) {
    colour = vec4(mix(tint.rgb, BACKGROUND, smoothstep(0.35, 1.0, length(world.xz) / reach)), 1);
    return;
  }
  if (paint.a < 0.5) discard;
  float brightness = 0.6 + 0.12 * normal.y + 0.62 * max(dot(normal, light), 0.0);
  colour = vec4(mix(paint.rgb, tint.rgb, tint.a) * brightness, 1);
}`;

const BACKGROUND = /** @type {const} */ ([0.165, 0.19, 0.235, 1]);
const GRID = [0.28, 0.32, 0.38, 1];
const SHADOW = [0.115, 0.135, 0.17, 1];
const CHOSEN = [1, 0.68, 0.15, 0.62];
const UNTINTED = [0, 0, 0, 0];
const PLAIN = new Uint8Array([150, 155, 160, 255]);
const FLATTEN = [1, 0, 0, 0, -0.3, 0, -0.3, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const GRID_LINES = 16;

/** A renderer owns the canvas, and holds one scene at a time. */
export class Renderer {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {() => void} onPicture It is called once a texture has been decoded.
   */
  constructor(gl, onPicture) {
    this.gl = gl;
    this.onPicture = onPicture;
    /** @type {Scene | null} */
    this.scene = null;
    const program = link(gl);
    const names = ["view", "model", "tint", "light", "reach"];
    this.uniforms = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));

    this.grid = gl.createVertexArray();
    gl.bindVertexArray(this.grid);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    // Some drivers shade a line wrongly if it ends behind the camera, so each is only as long as one square.
    const lines = [];
    for (let at = -GRID_LINES; at <= GRID_LINES; at++) {
      for (let on = -GRID_LINES; on < GRID_LINES; on++) lines.push(at, 0, on, at, 0, on + 1, on, 0, at, on + 1, 0, at);
    }
    this.gridVertices = lines.length / 3;
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(lines), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);

    // From here on, the mesh's buffers and the texture stay bound.
    this.mesh = gl.createVertexArray();
    gl.bindVertexArray(this.mesh);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.enableVertexAttribArray(0);
    gl.enableVertexAttribArray(1);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 20, 0);
    gl.vertexAttribPointer(1, 2, gl.FLOAT, false, 20, 12);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.enable(gl.CULL_FACE);
    gl.depthFunc(gl.LEQUAL);
    gl.clearColor(...BACKGROUND);
  }

  /**
   * Draws one frame.
   * @param {Scene} scene
   * @param {PlacedJoint[]} placed
   * @param {View} view
   * @param {number} chosen This joint is highlighted.
   */
  draw(scene, placed, view, chosen) {
    const { gl, uniforms } = this;
    if (scene !== this.scene) this.load(scene);
    fitCanvas(/** @type {HTMLCanvasElement} */ (gl.canvas), view.width, view.height);
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);

    // The ground hides nothing, since ships and mines reach below it.
    const spacing = 2 ** Math.max(3, Math.ceil(Math.log2(scene.bounds.radius / 4)));
    gl.disable(gl.DEPTH_TEST);
    gl.uniform1f(uniforms.reach, spacing * GRID_LINES);
    gl.uniformMatrix4fv(uniforms.view, false, multiply(view.matrix, FLATTEN));
    this.drawJoints(scene, placed, () => SHADOW);
    gl.uniformMatrix4fv(uniforms.view, false, view.matrix);
    gl.uniformMatrix4fv(uniforms.model, false, matrixOf([0, 0, 0], [0, 0, 0, 1], spacing));
    gl.uniform4fv(uniforms.tint, GRID);
    gl.bindVertexArray(this.grid);
    gl.drawArrays(gl.LINES, 0, this.gridVertices);
    gl.bindVertexArray(this.mesh);

    gl.enable(gl.DEPTH_TEST);
    gl.uniform1f(uniforms.reach, 0);
    gl.uniform3fv(uniforms.light, view.back.map((part, axis) => 0.65 * part + 0.6 * view.up[axis] - 0.45 * view.right[axis]));
    this.drawJoints(scene, placed, (number) => (number === chosen ? CHOSEN : UNTINTED));
  }

  /**
   * Draws the visible joints.
   * @param {Scene} scene
   * @param {PlacedJoint[]} placed
   * @param {(joint: number) => number[]} tintOf
   */
  drawJoints(scene, placed, tintOf) {
    const { gl, uniforms } = this;
    scene.joints.forEach(({ first, count }, number) => {
      if (count === 0 || !placed[number].isShown) return;
      gl.uniform4fv(uniforms.tint, tintOf(number));
      gl.uniformMatrix4fv(uniforms.model, false, placed[number].matrix);
      gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_INT, 4 * first);
    });
  }

  /**
   * Sends a scene to the graphics card. It is grey until its picture has been decoded.
   * @param {Scene} scene
   */
  load(scene) {
    const { gl } = this;
    const { picture, isAtlas } = scene.record;
    const hasPicture = picture !== "" && picture === this.scene?.record.picture;
    this.scene = scene;
    gl.bufferData(gl.ARRAY_BUFFER, scene.vertices, gl.STATIC_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, scene.indices, gl.STATIC_DRAW);
    if (hasPicture) return;
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, PLAIN);
    if (!picture) return;
    const image = new Image();
    image.addEventListener("load", () => {
      if (picture !== this.scene?.record.picture) return;
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
      // Smaller copies of an atlas would mix its cells.
      if (!isAtlas) {
        gl.generateMipmap(gl.TEXTURE_2D);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
      }
      this.onPicture();
    });
    image.src = picture;
  }
}

/** @param {WebGL2RenderingContext} gl */
function link(gl) {
  const program = gl.createProgram();
  for (const [kind, text] of /** @type {const} */ ([[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]])) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return program;
}
